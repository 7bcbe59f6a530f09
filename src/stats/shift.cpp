#include "stats/shift.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace paceline {
namespace {

// The number of values that are trimmed from each end.
std::size_t trimmed_of(std::size_t count) {
  return count / 5;
}

// P(|T| < sqrt(freedom) tan(angle)), which is a finite series for whole degrees of freedom.
double student_mass(double angle, std::size_t freedom) {
  const bool is_odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double sum = 0;
  double term = is_odd ? cosine : 1;
  for (std::size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  sum *= std::sin(angle);
  return is_odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

} // namespace

Shift shift_of(std::vector<double> differences, double least_spread) {
  std::ranges::sort(differences);
  const std::size_t trimmed = trimmed_of(differences.size());
  const auto middle = std::span(differences).subspan(trimmed, differences.size() - (2 * trimmed));
  const auto kept = static_cast<double>(middle.size());
  const double centre = std::reduce(middle.begin(), middle.end()) / kept;

  for (double& value : differences) {
    value = std::clamp(value, middle.front(), middle.back());
  }
  const double mean =
    std::reduce(differences.begin(), differences.end()) / static_cast<double>(differences.size());
  double squares = 0;
  for (const double value : differences) {
    squares += (value - mean) * (value - mean);
  }
  return {centre, std::max(std::sqrt(squares / (kept - 1)), least_spread) / std::sqrt(kept)};
}

double reach_for(double alpha, std::size_t count) {
  const std::size_t freedom = count - (2 * trimmed_of(count)) - 1;
  double low = 0;
  double high = std::numbers::pi / 2;
  while (high - low > 1e-12) {
    const double middle = (low + high) / 2;
    (student_mass(middle, freedom) < 1 - alpha ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(freedom)) * std::tan(low);
}

double share_of_look(std::size_t count) {
  return static_cast<double>(k_fewest_for_shift - 1) / static_cast<double>(count * (count - 1));
}

} // namespace paceline
