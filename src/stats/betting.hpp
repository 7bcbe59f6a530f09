#pragma once

#include <array>
#include <cstddef>

namespace paceline {

inline constexpr double k_alpha = 0.05;

// The two sides of a claim, as the sign of a difference.
inline constexpr double k_above = 1;
inline constexpr double k_below = -1;

// The evidence that one side of a two-sided claim needs, when `claims` claims share the error rate alpha.
constexpr double evidence_needed(std::size_t claims = 1) {
  return 2 * static_cast<double>(claims) / k_alpha;
}

// Five gamblers each stake a fixed share of their wealth on every round, and `payoff(round)` in [-1, 1] says
// how the round went. If the rounds are at best fair, their mean wealth ever reaches `goal` with probability
// at most 1 / goal (Ville's inequality). That holds however often one looks and whenever one stops.
bool bets_reach(double goal, std::size_t rounds, const auto& payoff) {
  constexpr std::array k_stakes{0.2, 0.4, 0.6, 0.8, 0.95};
  std::array<double, k_stakes.size()> wealth{};
  wealth.fill(1.0 / k_stakes.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    const double gain = payoff(round);
    double total = 0;
    for (std::size_t i = 0; i < wealth.size(); ++i) {
      total += wealth[i] *= 1 + (k_stakes[i] * gain);
    }
    if (total >= goal) {
      return true;
    }
  }
  return false;
}

} // namespace paceline
