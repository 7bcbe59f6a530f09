#pragma once

#include "stats/order.hpp"

#include <optional>
#include <span>
#include <vector>

namespace paceline {

// Lasting changes in a series of values, one for each revision. Only one with an interval may be 0.

struct Step {
  std::size_t at = 0; // the first value of the new level
  double ratio = 1;   // of the new level to the one before
};

// `intervals` is empty, or has one for each value. Takes time and memory that grow with the square of the
// length.
std::vector<Step> find_steps(std::span<const double> values,
                             std::span<const std::optional<Interval>> intervals = {});

inline constexpr std::size_t k_fewest_runs_for_limit = 20;
// A run that is over such a limit fails only if this many more measurements are too.
inline constexpr std::size_t k_repeats_of_suspect = 2;

// What an unchanged run hardly ever exceeds, going by the latest of the earlier ones. Nothing for too few.
std::optional<double> limit_from(std::span<const double> earlier);

} // namespace paceline
