#pragma once

// The JSON report of Google Benchmark, which iree-benchmark-module is built on.

#include "base/json/json.hpp"

namespace paceline {

inline constexpr const char* k_benchmark_report = "benchmark.json";

struct BenchmarkRow {
  // `other` has no time: a fit of the complexity, or a coefficient of variation.
  enum class Kind : std::uint8_t { repetition, aggregate, failed, skipped, other };

  Kind kind = Kind::other;
  std::string benchmark;
  std::string detail;     // the aggregate's name, or why it failed or was skipped
  double real_ns = 0;     // the mean of one call
  double cpu_ns = 0;      // over all threads
  bool has_calls = false; // true for --dispatch_statistics rows, which are also typed as iterations
};

// A repetition without a time is an error: it is never a time of zero.
Result<std::vector<BenchmarkRow>> benchmark_rows(const Json& report);

// Parses leniently, because the deviation of equal times can be a bare NaN, which is not JSON.
Result<Json> parse_benchmark_report(std::string_view text);

struct Repetition {
  double real_ns = 0;
  double cpu_ns = 0;
};

// The repetitions in a report of iree-benchmark-module, in order. A report with none, or with a row that
// records an error, is an error.
Result<std::vector<Repetition>> parse_repetitions(std::string_view report);

} // namespace paceline
