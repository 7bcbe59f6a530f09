#include "formats/google_benchmark.hpp"

#include "record/outcome.hpp"
#include "record/reading.hpp"

#include <cmath>

namespace paceline {
namespace {

struct Rows {
  CaseResult result;
  std::vector<double> repetitions;
  std::map<std::string, double> aggregates;
};

Result<> add_row(Rows& rows, const Json& row) {
  if (row["error_occurred"].is_true()) { // its time is 0
    rows.result.status = failed_with(Stage::measure, {ErrorKind::error, row["error_message"].text()});
    return {};
  }
  if (row["skipped"].is_true()) {
    rows.result.status = CaseSkipped{};
    rows.result.reason = row["skip_message"].text();
    return {};
  }
  const std::string unit = row["time_unit"].is_null() ? "ns" : row["time_unit"].text();
  const double time =
    row["real_time"].number().value_or(-1) * to_ns(TRY(at(rows.result.id, parse_duration("1" + unit))));
  const bool is_aggregate = row["run_type"].text() == "aggregate";
  if (!std::isfinite(time) || time < 0 || (time == 0 && !is_aggregate)) {
    return bad_input("{} has a row without a time", printable(rows.result.id));
  }
  if (is_aggregate) {
    rows.aggregates[row["aggregate_name"].text()] = time;
  } else {
    rows.repetitions.push_back(time);
  }
  return {};
}

CaseResult result_of(Rows rows) {
  CaseResult& result = rows.result;
  if (result.outcome() == Outcome::pass && !rows.repetitions.empty()) {
    result.latency = estimate_of(rows.repetitions);
  } else if (result.outcome() == Outcome::pass && rows.aggregates.contains("mean")) {
    const double centre = rows.aggregates[rows.aggregates.contains("median") ? "median" : "mean"];
    result.latency = Estimate{from_ns(centre)};
    if (const double reach = 2 * rows.aggregates["stddev"]; reach > 0 && reach < centre) {
      result.latency->low = from_ns(centre - reach);
      result.latency->high = from_ns(centre + reach);
    }
  }
  return std::move(result);
}

} // namespace

bool is_google_benchmark(const Json& json) {
  return json["benchmarks"].get_if<Json::Array>() != nullptr;
}

Result<Record> record_of_google_benchmark(const Json& json) {
  const Json& context = json["context"];
  std::map<std::string, Rows> by_name;
  Strings names;
  for (const Json& row : json["benchmarks"].items()) {
    // A fit of the complexity has no time, and a coefficient of variation has a fraction in its place.
    if (row["real_time"].is_null() || row["aggregate_name"].text() == "cv" ||
        row["aggregate_unit"].text() == "percentage") {
      continue;
    }
    const std::string name = row[row["run_name"].is_null() ? "name" : "run_name"].text();
    const auto [rows, is_new] =
      by_name.try_emplace(name, Rows{{.id = name, .machine = context["host_name"].text()}});
    if (is_new) {
      names.push_back(name);
    }
    TRY(add_row(rows->second, row));
  }
  if (names.empty()) {
    return bad_input("it holds no benchmark");
  }
  Record record{.command = RecordKind::run, .complete = true, .started = context["date"].text()};
  for (const std::string& name : names) {
    record.cases.push_back(result_of(std::move(by_name[name])));
  }
  return record;
}

} // namespace paceline
