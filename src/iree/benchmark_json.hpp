#pragma once

#include "base/result.hpp"

#include <string_view>
#include <vector>

namespace paceline {

// One repetition of a benchmark. Times are means for one call.
struct Repetition {
  double real_ns = 0;
  double cpu_ns = 0; // over all threads
};

// The repetitions in a report of iree-benchmark-module, in order. A report with none, or with a row that
// records an error, is an error: it is never a time of zero.
Result<std::vector<Repetition>> parse_repetitions(std::string_view report);

} // namespace paceline
