#pragma once

#include <array>
#include <cstddef>

namespace paceline {

inline constexpr double k_alpha = 0.05;

// The two sides of a claim, as the sign of a difference.
inline constexpr double k_above = 1;
inline constexpr double k_below = -1;

// The e-value that one side of a two-sided test must reach, with a Bonferroni correction for `claims` tests.
constexpr double evidence_needed(std::size_t claims = 1) {
  return 2 * static_cast<double>(claims) / k_alpha;
}

// An anytime-valid test by betting. Five test martingales each stake a fixed fraction of their wealth on
// `payoff(round)`, which lies in [-1, 1]. If the expected payoff is at most 0, their mean wealth ever reaches
// `goal` with probability at most 1 / goal (Ville's inequality), so the test stays valid under optional
// stopping.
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
