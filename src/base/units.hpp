#pragma once

#include "base/result.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace paceline {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using Seconds = std::chrono::duration<double>;
using Nanoseconds = std::chrono::duration<double, std::nano>; // for one call, which may take less than one
using Clock = std::chrono::steady_clock;

inline double to_ns(Nanoseconds duration) {
  return duration.count();
}

Duration from_ns(double nanoseconds);

// From here on, a fraction of a nanosecond changes no verdict.
inline constexpr double k_smallest_whole_ns = 1000;
// Whole from that size on, and with six digits below it.
Nanoseconds rounded_ns(double nanoseconds);

// "5ms", "1.5 s", "2min". The unit is required, as a bare number could mean anything.
Result<Duration> parse_duration(std::string_view text);
// "2MB" is 2,000,000 bytes and "2MiB" 2,097,152. A bare number is bytes.
Result<std::uint64_t> parse_size(std::string_view text);
// "3%" and "0.03" both give 0.03.
Result<double> parse_fraction(std::string_view text);

// Three significant digits: "1.23 ms", "45.6 MB".
std::string format_duration(Nanoseconds duration);
std::string format_size(std::uint64_t bytes);
// "4.21k".
std::string format_count(double count);
// "4.21k tokens/s".
std::string format_rate(double per_second, std::string_view unit);
std::string format_percent(double fraction);

// The present moment in UTC, laid out by a strftime pattern.
std::string utc_now(const char* pattern);

} // namespace paceline
