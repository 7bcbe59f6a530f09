#include "iree/benchmark_json.hpp"

#include "base/json/json5.hpp"
#include "base/units.hpp"

#include <cmath>

namespace paceline {
namespace {

Result<BenchmarkRow> row_from(const Json& json) {
  using enum BenchmarkRow::Kind;
  const std::string name = json[json["run_name"].is_null() ? "name" : "run_name"].text();
  if (json["error_occurred"].is_true()) { // its time is 0
    return BenchmarkRow{failed, name, json["error_message"].text()};
  }
  if (json["skipped"].is_true()) {
    return BenchmarkRow{skipped, name, json["skip_message"].text()};
  }
  if (json["real_time"].is_null() || json["aggregate_name"].text() == "cv" ||
      json["aggregate_unit"].text() == "percentage") {
    return BenchmarkRow{other, name};
  }
  const std::string unit = json["time_unit"].is_null() ? "ns" : json["time_unit"].text();
  const double unit_ns = to_ns(TRY(at(name, parse_duration("1" + unit))));
  BenchmarkRow row{.kind = json["run_type"].text() == "aggregate" ? aggregate : repetition,
                   .benchmark = name,
                   .detail = json["aggregate_name"].text(),
                   .real_ns = unit_ns * json["real_time"].number().value_or(-1),
                   .cpu_ns = unit_ns * json["cpu_time"].number().value_or(0),
                   .has_calls = json["calls"].number().has_value()};
  if (!std::isfinite(row.real_ns) || row.real_ns < 0 ||
      (row.real_ns == 0 && row.kind == repetition && !row.has_calls)) {
    return bad_input("{} has a row without a time", printable(name));
  }
  return row;
}

Result<std::vector<BenchmarkRow>> rows_in(std::string_view report) {
  return benchmark_rows(TRY(parse_benchmark_report(report)));
}

} // namespace

Result<std::vector<BenchmarkRow>> benchmark_rows(const Json& report) {
  std::vector<BenchmarkRow> rows;
  for (const Json& row : report["benchmarks"].items()) {
    rows.push_back(TRY(row_from(row)));
  }
  return rows;
}

Result<Json> parse_benchmark_report(std::string_view text) {
  return parse_lenient_json(text, k_benchmark_report);
}

Result<std::vector<Repetition>> parse_repetitions(std::string_view report) {
  const auto rows = rows_in(report);
  if (!rows) { // the tool wrote the report, so this is not the user's bad input
    return fail(ErrorKind::error, "the benchmark's report cannot be read: {}", rows.error().message);
  }
  std::vector<Repetition> repetitions;
  for (const BenchmarkRow& row : *rows) {
    if (row.kind == BenchmarkRow::Kind::failed) {
      return fail(ErrorKind::error, "the benchmark failed: {}", shorten(printable(row.detail), 400));
    }
    if (row.kind == BenchmarkRow::Kind::repetition && !row.has_calls) {
      repetitions.push_back({row.real_ns, row.cpu_ns});
    }
  }
  if (repetitions.empty()) {
    return fail(ErrorKind::error, "the benchmark's report has no measurement");
  }
  return repetitions;
}

} // namespace paceline
