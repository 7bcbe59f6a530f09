#pragma once

#include "base/units.hpp"

#include <algorithm>

namespace paceline {

// No real clock reading or duration comes near these, and staying below them keeps sums from overflowing.
inline constexpr Duration k_latest_time{std::int64_t{1} << 62U};
inline constexpr Duration k_longest_span{std::int64_t{1} << 44U};

// Adds without overflowing, whatever a damaged file claims.
inline void accumulate(Duration& sum, Duration more) {
  sum = std::min(sum + std::min(more, k_latest_time - 1ns), k_latest_time);
}

} // namespace paceline
