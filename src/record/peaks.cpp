#include "record/peaks.hpp"

#include <algorithm>

namespace paceline {

Peaks best_of(Peaks one, const Peaks& other) {
  one.flops_per_second = std::max(one.flops_per_second, other.flops_per_second);
  for (Bandwidth& own : one.bandwidths) {
    if (const auto same = std::ranges::find(other.bandwidths, own.working_set, &Bandwidth::working_set);
        same != other.bandwidths.end()) {
      own.bytes_per_second = std::max(own.bytes_per_second, same->bytes_per_second);
    }
  }
  return one;
}

std::optional<double> bandwidth_for(const Peaks& peaks, double working_set) {
  constexpr double k_first_level_cache = 64 * 1024;
  double highest = 0;
  for (const Bandwidth& probed : peaks.bandwidths) {
    const bool is_smaller = static_cast<double>(probed.working_set) <= working_set;
    highest = is_smaller ? probed.bytes_per_second : std::max(highest, probed.bytes_per_second);
  }
  return working_set > k_first_level_cache && highest > 0 ? std::optional(highest) : std::nullopt;
}

Nanoseconds floor_of(const Peaks& peaks, double f32_flops, double bytes, double working_set) {
  const std::optional<double> bandwidth = bandwidth_for(peaks, working_set);
  return Seconds(std::max(f32_flops / peaks.flops_per_second, bandwidth ? bytes / *bandwidth : 0));
}

} // namespace paceline
