#include "report/parts/scaling.hpp"

#include "plan/sweep.hpp"
#include "report/parts/case_parts.hpp"

namespace paceline {
namespace {

struct Series {
  std::string id; // that of its cases, with the sweep's name in place of the point's
  std::string variable;
  bool is_over_cores = false;
  std::map<std::uint64_t, const CaseResult*> points;
};

std::vector<Series> series_in(const Record& record) {
  std::vector<Series> all;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (const CaseResult& result : record.cases) {
    const auto parts = split(result.id, '/');
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (const auto point = parse_sweep_point(parts[i])) {
        Strings names(parts.begin(), parts.end());
        names[i] = point->family;
        const auto [position, is_new] =
          positions.try_emplace({join(names, "/"), point->variable}, all.size());
        if (is_new) {
          all.push_back({join(names, "/"), point->variable, i > 0 && point->variable == k_cores_variable});
        }
        all[position->second].points[point->value] = &result;
      }
    }
  }
  std::ranges::stable_sort(all, {}, &Series::variable);
  return all;
}

// A time from a fallback is that of another device.
std::optional<Estimate> latency_of(const CaseResult& result) {
  return result.measured_on ? std::nullopt : result.latency;
}

Plot plot_of(const Series& series) {
  Plot plot{.x_title = series.variable, .ideal_slope = series.is_over_cores ? -1.0 : 1.0};
  for (const auto& [value, result] : series.points) {
    if (const auto latency = latency_of(*result); latency && latency->median > 0ns) {
      plot.points.push_back({value, latency->median, latency->low.value_or(latency->median),
                             latency->high.value_or(latency->median)});
    }
  }
  return plot;
}

Table table_of(const Series& series, const Plot& plot) {
  using enum Align;
  Table table{{{series.variable, right},
               {"latency", right},
               {"", left, true},
               {"95% interval", left, true},
               {"against the first", right},
               {"efficiency", right},
               {"rate", right}}};
  const Plot::Point& first = plot.points.front();
  const Nanoseconds longest = std::ranges::max(plot.points, {}, &Plot::Point::time).time;
  for (const auto& [value, result] : series.points) {
    std::vector<Span>& row = table.rows.emplace_back(table.columns.size());
    row[0] = {std::to_string(value)};
    const auto latency = latency_of(*result);
    if (!latency || latency->median <= 0ns) {
      row[1] = result->measured_on ? Span{"elsewhere", Tone::caution} : outcome_span(result->outcome());
      continue;
    }
    const double growth = latency->median / first.time;
    const double more_cores = static_cast<double>(value) / static_cast<double>(first.x);
    row[1] = {format_duration(latency->median), Tone::strong};
    row[2] = {share_bar(latency->median / longest), Tone::muted};
    row[3] = {describe_spread(*latency)};
    row[4] = {value == first.x ? "" : format_change(growth)};
    row[5] = {series.is_over_cores ? fmt::format("{:.0f}%", 100 / growth / more_cores) : ""};
    row[6] = {describe_rate(*result)};
  }
  return table;
}

} // namespace

void add_scaling(Document& document, const Record& record) {
  for (const Series& series : series_in(record)) {
    if (Plot plot = plot_of(series); plot.points.size() > 1) {
      append(document, {Heading{fmt::format("{}: scaling with {}", series.id, series.variable)},
                        table_of(series, plot), std::move(plot), SectionEnd()});
    }
  }
}

} // namespace paceline
