#pragma once

// What can be said of the median of one series of independent processes, in the order that they ran. Both
// answers stay valid however measuring stops.

#include "stats/order.hpp"

#include <array>
#include <cstdint>
#include <optional>

namespace paceline {

// No interval exists for fewer samples.
inline constexpr std::size_t k_fewest_samples = 7;

// A 95% interval, or nothing while the samples bound the median on at most one side.
std::optional<Interval> median_interval(std::span<const double> samples);

enum class LimitStatus : std::uint8_t { within, exceeded, undecided };

constexpr auto enum_names(LimitStatus /*tag*/) {
  return std::array{"within", "exceeded", "undecided"};
}

// `gates` is the number of limits in the whole run, which share one chance of a false alarm.
LimitStatus decide_limit(std::span<const double> samples, double limit, std::size_t gates);

// The fewest samples with which a limit can be found exceeded.
std::size_t samples_to_exceed(std::size_t gates);

} // namespace paceline
