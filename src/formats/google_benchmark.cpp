#include "formats/google_benchmark.hpp"

#include "iree/benchmark_json.hpp"
#include "record/outcome.hpp"
#include "record/reading.hpp"

namespace paceline {
namespace {

struct Rows {
  CaseResult result;
  std::vector<double> repetitions;
  std::map<std::string, double> aggregates;
};

void add_row(Rows& rows, const BenchmarkRow& row) {
  switch (row.kind) {
  case BenchmarkRow::Kind::repetition:
    if (row.real_ns > 0) {
      rows.repetitions.push_back(row.real_ns);
    }
    break;
  case BenchmarkRow::Kind::aggregate:
    rows.aggregates[row.detail] = row.real_ns;
    break;
  case BenchmarkRow::Kind::failed:
    rows.result.status = failed_with(Stage::measure, {ErrorKind::error, row.detail});
    break;
  case BenchmarkRow::Kind::skipped:
    rows.result.status = CaseSkipped{};
    rows.result.reason = row.detail;
    break;
  case BenchmarkRow::Kind::other:
    break;
  }
}

CaseResult result_of(Rows rows) {
  CaseResult& result = rows.result;
  if (result.outcome() == Outcome::pass && !rows.repetitions.empty()) {
    result.latency = estimate_of(rows.repetitions);
  } else if (result.outcome() == Outcome::pass && rows.aggregates.contains("mean")) {
    const double centre = rows.aggregates[rows.aggregates.contains("median") ? "median" : "mean"];
    result.latency = Estimate{rounded_ns(centre)};
    if (const double reach = 2 * rows.aggregates["stddev"]; reach > 0 && reach < centre) {
      result.latency->low = rounded_ns(centre - reach);
      result.latency->high = rounded_ns(centre + reach);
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
  for (const BenchmarkRow& row : TRY(benchmark_rows(json))) {
    if (row.kind == BenchmarkRow::Kind::other) {
      continue;
    }
    const std::string& name = row.benchmark;
    const auto [rows, is_new] =
      by_name.try_emplace(name, Rows{{.id = name, .machine = context["host_name"].text()}});
    if (is_new) {
      names.push_back(name);
    }
    add_row(rows->second, row);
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
