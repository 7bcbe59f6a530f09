#pragma once

// An anytime-valid confidence sequence and a sequential sign test for a median, both by betting. The samples
// must be independent and in the order in which they were taken. Results are valid whenever sampling stops.

#include "stats/order.hpp"

#include <array>
#include <cstdint>
#include <optional>

namespace paceline {

// No interval exists for fewer samples.
inline constexpr std::size_t k_fewest_samples = 7;

// The 95% confidence interval, or nothing until there are enough samples to bound both sides.
std::optional<Interval> median_interval(std::span<const double> samples);

enum class LimitStatus : std::uint8_t { within, exceeded, undecided };

constexpr auto enum_names(LimitStatus /*tag*/) {
  return std::array{"within", "exceeded", "undecided"};
}

// `gates` is the number of limits in the whole run, for the Bonferroni correction.
LimitStatus decide_limit(std::span<const double> samples, double limit, std::size_t gates);

// The fewest samples with which a limit can be found exceeded.
std::size_t samples_to_exceed(std::size_t gates);

} // namespace paceline
