#include "iree/benchmark_json.hpp"

#include "base/json/json.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

Result<std::vector<Repetition>> parse_repetitions(std::string_view report) {
  // The spread of equal times can come out as a bare NaN, which is not JSON.
  const auto json = parse_json(replace_all(report, ": NaN", ": null"));
  if (!json) {
    return fail(ErrorKind::error, "the benchmark's report is {}", json.error().message);
  }
  std::vector<Repetition> repetitions;
  for (const Json& row : (*json)["benchmarks"].items()) {
    if (row["error_occurred"].is_true()) {
      return fail(ErrorKind::error, "the benchmark failed: {}",
                  shorten(printable(row["error_message"].text()), 400));
    }
    // The rows of --dispatch_statistics also call themselves iterations.
    if (row["run_type"].text() != "iteration" || row["calls"].number()) {
      continue;
    }
    const double unit = to_ns(parse_duration("1" + row["time_unit"].text()).value_or(0ns));
    repetitions.push_back(
      {unit * row["real_time"].number().value_or(0), unit * row["cpu_time"].number().value_or(0)});
    if (repetitions.back().real_ns <= 0) {
      return fail(ErrorKind::error, "the benchmark's report has a row without a time");
    }
  }
  if (repetitions.empty()) {
    return fail(ErrorKind::error, "the benchmark's report has no measurement");
  }
  return repetitions;
}

} // namespace paceline
