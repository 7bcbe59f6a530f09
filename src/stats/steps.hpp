#pragma once

#include "stats/order.hpp"

#include <optional>
#include <span>
#include <vector>

namespace paceline {

// Change-point detection in a series with one value for each revision. A value may be 0 only if it has an
// interval.

struct Step {
  std::size_t at = 0; // the first value of the new level
  double ratio = 1;   // of the new level to the one before
};

// `intervals` is empty, or has one for each value. Takes time and memory that grow with the square of the
// length.
std::vector<Step> find_steps(std::span<const double> values,
                             std::span<const std::optional<Interval>> intervals = {});

inline constexpr std::size_t k_fewest_runs_for_limit = 20;
// A run that exceeds a limit from limit_from() fails only if this many repeated measurements exceed it too.
inline constexpr std::size_t k_repeats_of_suspect = 2;

// An upper limit that an unchanged run rarely exceeds, from the median and spread of the most recent runs.
// Nothing if there are too few.
std::optional<double> limit_from(std::span<const double> earlier);

} // namespace paceline
