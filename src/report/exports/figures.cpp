#include "report/exports/figures.hpp"

#include "base/enum.hpp"
#include "base/json/json.hpp"
#include "report/document/document.hpp"

#include <cmath>

namespace paceline {
namespace {

struct Figure {
  Metric metric = Metric::latency;
  double value = 0;
  std::optional<Interval> interval;
};

std::vector<Figure> figures_of(const CaseResult& result) {
  std::vector<Figure> figures;
  for (const Metric metric : k_metrics) {
    const bool is_stale = (metric == Metric::compile_time || metric == Metric::compile_memory) &&
                          result.compile && result.compile->cached;
    if (const auto value = value_of(result, metric); value && !is_stale && !result.measured_on) {
      const Estimate estimate =
        (metric == Metric::latency ? result.latency : result.kernel_time).value_or(Estimate());
      Figure& figure = figures.emplace_back(Figure{metric, std::round(*value)});
      if (metric <= Metric::kernel_time && estimate.low && estimate.high) {
        figure.interval = Interval{to_ns(*estimate.low), to_ns(*estimate.high)};
      }
    }
  }
  return figures;
}

std::string number(std::optional<double> value) {
  return value ? fmt::format("{}", *value) : "";
}

} // namespace

std::string render_record_csv(const Record& record) {
  std::vector<Strings> rows{{"case", "machine", "outcome", "output", "metric", "unit", "value", "low", "high",
                             "verdict", "ratio", "ratio_low", "ratio_high", "measured_on", "failure"}};
  for (const CaseResult& result : record.cases) {
    const auto add_row = [&](Strings cells) {
      cells.insert(cells.begin(), {result.id, result.machine, std::string(name_of(result.outcome)),
                                   std::string(name_of(result.verification.status))});
      cells.resize(rows.front().size());
      cells[cells.size() - 2] = result.measured_on.value_or("");
      cells.back() = result.failure.value_or(Failure()).signature;
      rows.push_back(std::move(cells));
    };
    const std::vector<Figure> figures = figures_of(result);
    for (const Figure& figure : figures) {
      Strings cells{std::string(name_of(figure.metric)), std::string(name_of(quantity_of(figure.metric))),
                    number(figure.value)};
      append(cells, figure.interval ? Strings{number(figure.interval->low), number(figure.interval->high)}
                                    : Strings(2));
      if (const auto one = std::ranges::find(result.comparisons, figure.metric, &Comparison::metric);
          one != result.comparisons.end()) {
        append(cells,
               {std::string(name_of(one->verdict)), number(one->ratio), number(one->low), number(one->high)});
      }
      add_row(std::move(cells));
    }
    if (figures.empty()) {
      add_row({});
    }
  }
  return render_csv(rows);
}

std::string render_bencher(const Record& record) {
  // Where Bencher has a measure of its own, its name and unit are used.
  constexpr std::array k_measures{"latency",        "kernel-time", "build-time",
                                  "compile-memory", "file-size",   "dispatch-count"}; // by Metric
  Json::Object benchmarks;
  for (const CaseResult& result : record.cases) {
    Json::Object measures;
    for (const Figure& figure : figures_of(result)) {
      Json::Object numbers{
        {"value", figure.metric == Metric::compile_time ? figure.value / 1e9 : figure.value}};
      if (figure.interval) {
        append(numbers, {{"lower_value", figure.interval->low}, {"upper_value", figure.interval->high}});
      }
      measures.push_back({k_measures[static_cast<std::size_t>(figure.metric)], std::move(numbers)});
    }
    if (!measures.empty()) {
      benchmarks.push_back({result.id, std::move(measures)});
    }
  }
  return Json(std::move(benchmarks)).dump();
}

std::string render_github_action_benchmark(const Record& record) {
  Json::Array entries;
  for (const CaseResult& result : record.cases) {
    for (const Figure& figure : figures_of(result)) {
      Json::Object entry{{"name", figure.metric == Metric::latency
                                    ? result.id
                                    : fmt::format("{} ({})", result.id, name_of(figure.metric))},
                         {"unit", name_of(quantity_of(figure.metric))},
                         {"value", figure.value}};
      if (figure.interval) {
        entry.push_back(
          {"range", fmt::format("± {:.0f}", (figure.interval->high - figure.interval->low) / 2)});
      }
      entries.emplace_back(std::move(entry));
    }
  }
  return Json(std::move(entries)).dump();
}

} // namespace paceline
