#include "report/exports/figures.hpp"

#include "base/enum.hpp"
#include "base/json/json.hpp"
#include "record/reading.hpp"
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
    if (const auto reading = reading_of(result, metric);
        reading && !reading->is_stale && !result.measured_on) {
      figures.push_back({metric, to_ns(rounded_ns(reading->value)), reading->interval});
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
      cells.insert(cells.begin(), {result.id, result.machine, std::string(name_of(result.outcome())),
                                   std::string(name_of(result.verification.status))});
      cells.resize(rows.front().size());
      cells[cells.size() - 2] = result.measured_on.value_or("");
      cells.back() = result.failure() != nullptr ? result.failure()->signature : "";
      rows.push_back(std::move(cells));
    };
    const std::vector<Figure> figures = figures_of(result);
    for (const Figure& figure : figures) {
      Strings cells{std::string(name_of(figure.metric)), std::string(name_of(quantity_of(figure.metric))),
                    number(figure.value)};
      cells.push_back(figure.interval ? number(figure.interval->low) : "");
      cells.push_back(figure.interval ? number(figure.interval->high) : "");
      if (const auto one = std::ranges::find(result.compared().metrics, figure.metric, &Comparison::metric);
          one != result.compared().metrics.end()) {
        append(cells,
               {std::string(name_of(one->verdict)), number(one->ratio), number(one->low), number(one->high)});
      }
      add_row(std::move(cells));
    }
    if (result.rate && !result.measured_on) {
      add_row({"rate", result.rate->unit + "/s", number(result.rate->per_second)});
    }
    if (figures.empty()) {
      add_row({});
    }
  }
  return render_csv(rows);
}

std::string render_bencher(const Record& record) {

  Json::Object benchmarks;
  for (const CaseResult& result : record.cases) {
    Json::Object measures;
    for (const Figure& figure : figures_of(result)) {
      const MetricInfo info = info_of(figure.metric);
      Json::Object numbers{{"value", figure.value / info.bencher_unit}};
      if (figure.interval) {
        numbers.push_back({"lower_value", figure.interval->low / info.bencher_unit});
        numbers.push_back({"upper_value", figure.interval->high / info.bencher_unit});
      }
      measures.push_back({std::string(info.bencher_name), std::move(numbers)});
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
        entry.push_back({"range", fmt::format("± {:.{}f}", (figure.interval->high - figure.interval->low) / 2,
                                              figure.value < k_smallest_whole_ns ? 3 : 0)});
      }
      entries.emplace_back(std::move(entry));
    }
  }
  return Json(std::move(entries)).dump();
}

} // namespace paceline
