#include "report/site/site.hpp"

#include "base/embedded.hpp"
#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/json/fields.hpp"
#include "history/kernel_series.hpp"

#include <fmt/format.h>

#include <cmath>

namespace paceline {

std::span<const EmbeddedFile> site_files();

namespace {

using Axis = std::vector<std::uint32_t>;                 // moments
using SeriesGroup = std::pair<std::string, std::string>; // a command and a machine

// One axis for each command and machine, with every moment at which one of its cases ran. A case has a gap
// where it gave no value.
std::map<SeriesGroup, Axis> axes_of(const Timeline& timeline) {
  std::map<SeriesGroup, std::vector<bool>> ran;
  for (const CaseHistory& history : timeline.cases) {
    std::vector<bool>& at_moment = ran[{history.command, history.machine}];
    at_moment.resize(timeline.moments.size());
    for (const Observation& observation : history.observations) {
      at_moment[observation.moment] = true;
    }
  }
  std::map<SeriesGroup, Axis> axes;
  for (const auto& [group, at_moment] : ran) {
    for (std::uint32_t moment = 0; moment < at_moment.size(); ++moment) {
      if (at_moment[moment]) {
        axes[group].push_back(moment);
      }
    }
  }
  return axes;
}

// Only a time of a few nanoseconds needs its fraction.
std::string short_number(double value) {
  return value < k_smallest_whole_ns ? fmt::format("{:.4g}", value)
                                     : fmt::format_int(std::llround(value)).str();
}

// Written as text, because a tree of ten million numbers is slow to build.
std::string values_along(std::span<const std::uint32_t> axis, const std::vector<SeriesPoint>& points) {
  std::string text = "[";
  auto point = std::ranges::lower_bound(points, axis.front(), {}, &SeriesPoint::moment);
  for (const std::uint32_t moment : axis) {
    if (point != points.end() && point->moment == moment) {
      text += short_number((point++)->value);
    } else {
      text += "null";
    }
    text += ',';
  }
  text.back() = ']';
  return text;
}

Strings metric_series(const CaseHistory& history, const Axis& axis) {
  Strings series;
  for (const Metric metric : k_metrics) {
    const auto points = series_of(history, metric);
    std::string band;
    for (const auto& [name, end] : {std::pair("low", &Observed::low), {"high", &Observed::high}}) {
      const auto bounds = has_interval(metric) ? series_of(history, metric, end) : std::vector<SeriesPoint>();
      if (!bounds.empty()) {
        band += fmt::format(R"(,"{}":{})", name, values_along(axis, bounds));
      }
    }
    if (!points.empty()) {
      series.push_back(fmt::format(R"({{"name":"{}","kind":"metric","unit":"{}","values":{}{}}})",
                                   name_of(metric), name_of(quantity_of(metric)), values_along(axis, points),
                                   band));
    }
  }
  return series;
}

Strings kernel_series(const Timeline& timeline, const CaseHistory& history, const Axis& axis) {
  constexpr std::size_t k_most_kernels = 200;
  const std::vector<KernelSeries> kernels = kernel_series_of(timeline, history);
  Strings series;
  for (const auto& [name, points] : std::span(kernels).first(std::min(kernels.size(), k_most_kernels))) {
    series.push_back(fmt::format(R"({{"name":{},"kind":"kernel","unit":"ns","values":{}}})",
                                 json_string(name), values_along(axis, points)));
  }
  return series;
}

std::string case_script(const Timeline& timeline, const CaseHistory& history, std::size_t index,
                        const Axis& axis) {
  Strings series = metric_series(history, axis);
  append(series, kernel_series(timeline, history, axis));
  Strings marks;
  const Observation* previous = &history.observations.front();
  for (const Observation& observation : history.observations) {
    if (const std::string change = describe_setup_change(timeline, *previous, observation); !change.empty()) {
      marks.push_back(fmt::format(R"({{"revision":{},"text":{}}})", observation.moment, json_string(change)));
    }
    previous = observation.setup != 0 ? &observation : previous;
  }
  return fmt::format(R"(showCase({{"index":{},"revisions":[{}],"series":[{}],"marks":[{}]}});)"
                     "\n",
                     index, fmt::join(axis, ","), join(series, ",\n"), join(marks, ","));
}

// Nothing for a case without figures, such as a conformance case.
std::optional<std::string> overview_row(const CaseHistory& history, const Axis& axis) {
  constexpr std::size_t k_spark_points = 40;
  for (const Metric metric : k_metrics) {
    if (const auto points = series_of(history, metric); !points.empty()) {
      const Observation& last = history.observations.back();
      return fmt::format(
        R"({{"name":{},"machine":{},"metric":"{}","unit":"{}","latest":{},"outcome":"{}","spark":{}}})",
        json_string(history.name), json_string(history.machine), name_of(metric),
        name_of(quantity_of(metric)),
        points.back().moment == axis.back() ? short_number(points.back().value) : "null",
        last.moment == axis.back() ? name_of(last.outcome) : "missing",
        values_along(std::span(axis).last(std::min(axis.size(), k_spark_points)), points));
    }
  }
  return std::nullopt;
}

// If a case ran several times at one revision, only its last outcome counts.
std::string outcome_counts(const Timeline& timeline, const SeriesGroup& group, const Axis& axis) {
  std::map<Outcome, std::vector<int>> counts;
  for (const CaseHistory& history : timeline.cases) {
    const std::vector<Observation>& all = history.observations;
    for (std::size_t i = 0; i < all.size() && group == SeriesGroup(history.command, history.machine); ++i) {
      if (i + 1 == all.size() || all[i + 1].moment != all[i].moment) {
        ++counts.try_emplace(all[i].outcome, axis.size())
            .first
            ->second[static_cast<std::size_t>(std::ranges::lower_bound(axis, all[i].moment) - axis.begin())];
      }
    }
  }
  Strings members;
  for (const auto& [outcome, numbers] : counts) {
    members.push_back(fmt::format(R"("{}":[{}])", name_of(outcome), fmt::join(numbers, ",")));
  }
  return fmt::format(R"({{"name":{},"revisions":[{}],"counts":{{{}}}}})",
                     json_string(fmt::format("{} on {}", group.first, group.second)), fmt::join(axis, ","),
                     join(members, ","));
}

} // namespace

Strings site_file_names() {
  Strings names{"data.js", "cases"};
  std::ranges::transform(site_files(), std::back_inserter(names),
                         [](const EmbeddedFile& file) { return std::string(file.name); });
  return names;
}

Result<> write_site(OutputFolder& out, const Timeline& timeline, const std::vector<HistoryStep>& steps) {
  if (!has(site_file_names(), "dygraph.min.js")) {
    return fail(ErrorKind::unavailable,
                "this paceline was built without dygraphs, which draws the dashboard; "
                "install the wheel, or build it with -DDYGRAPHS=FOLDER");
  }
  for (const EmbeddedFile& file : site_files()) {
    TRY(out.write(std::string(file.name), file.content));
  }
  const fs::path folder = TRY(out.claim_folder("cases"));
  const std::map<SeriesGroup, Axis> axes = axes_of(timeline);
  Strings rows;
  std::vector<std::size_t> row_of_case;
  for (const CaseHistory& history : timeline.cases) {
    const Axis& axis = axes.at({history.command, history.machine});
    row_of_case.push_back(rows.size());
    if (auto row = overview_row(history, axis)) {
      TRY(check_interrupt());
      TRY(write_file(folder / fmt::format("{}.js", rows.size()),
                     case_script(timeline, history, rows.size(), axis)));
      rows.push_back(std::move(*row));
    }
  }
  Json::Array revisions;
  for (const HistoryPoint& moment : timeline.moments) {
    revisions.emplace_back(
      Json::Object{{"id", moment.revision}, {"version", moment.version}, {"started", moment.started}});
  }
  Json::Array shown_steps;
  for (const HistoryStep& step : steps) {
    shown_steps.emplace_back(Json::Object{{"case", row_of_case[step.case_index]},
                                          {"metric", name_of(step.metric)},
                                          {"before", step.before},
                                          {"after", step.after},
                                          {"ratio", std::min(step.ratio, std::numeric_limits<double>::max())},
                                          {"accepted", to_json(step.accepted)},
                                          {"command", step.next_command}});
  }
  Strings outcomes;
  for (const auto& [group, axis] : axes) {
    outcomes.push_back(outcome_counts(timeline, group, axis));
  }
  Json::Object units;
  for (const Metric metric : k_metrics) {
    units.push_back({std::string(name_of(metric)), name_of(quantity_of(metric))});
  }
  return out.write(
    "data.js",
    fmt::format(R"(window.HISTORY = {{"revisions":{},"cases":[{}],"steps":{},"outcomes":[{}],"units":{}}};)"
                "\n",
                Json(std::move(revisions)).dump(), join(rows, ",\n"), Json(std::move(shown_steps)).dump(),
                join(outcomes, ",\n"), Json(std::move(units)).dump()));
}

} // namespace paceline
