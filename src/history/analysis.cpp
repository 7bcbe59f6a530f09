#include "history/analysis.hpp"

#include "base/enum.hpp"
#include "base/parallel.hpp"
#include "base/process/host.hpp"
#include "iree/releases.hpp"
#include "stats/steps.hpp"

#include <cmath>

namespace paceline {
namespace {

std::string bisect_command(const HistoryPoint& before, const HistoryPoint& after, const CaseHistory& history,
                           Metric metric, const Strings& left_out) {
  Strings words{"paceline", "bisect"};

  std::ranges::copy_if(history.arguments, std::back_inserter(words), [&](const std::string& word) {
    return !has(left_out, word.substr(0, word.find('=')));
  });
  words.push_back("--filter=" + history.name);
  if (metric != Metric::latency) {
    words.push_back(fmt::format("--metric={}", name_of(metric)));
  }
  const auto release_of = [](const HistoryPoint& moment) {
    return moment.version.empty() && is_release(moment.revision) ? moment.revision : moment.version;
  };
  const std::string was = release_of(before);
  const std::string is = release_of(after);
  const bool by_release = !was.empty() && !is.empty() && was != is;
  words.push_back("--good=" + (by_release ? was : before.revision));
  words.push_back("--bad=" + (by_release ? is : after.revision));
  if (!by_release) {
    append(words, {"--repo=.", "--build=YOUR_BUILD {out}"});
  } else if (contains(was + is, "rc")) {
    words.emplace_back("--find-links=https://iree.dev/pip-release-links.html");
  }
  return shell_line(words);
}

// An exact value is its own interval.
std::vector<std::optional<Interval>> intervals_at(std::span<const SeriesPoint> points,
                                                  const CaseHistory& history, Metric metric) {
  const std::vector<SeriesPoint> lows =
    series_of(history, metric, is_exact(metric) ? &Observed::value : &Observed::low);
  const std::vector<SeriesPoint> highs =
    series_of(history, metric, is_exact(metric) ? &Observed::value : &Observed::high);
  std::vector<std::optional<Interval>> intervals;
  for (const SeriesPoint& point : points) {
    const auto low = std::ranges::lower_bound(lows, point.moment, {}, &SeriesPoint::moment);
    const auto high = std::ranges::lower_bound(highs, point.moment, {}, &SeriesPoint::moment);
    const bool has_both =
      low != lows.end() && low->moment == point.moment && high != highs.end() && high->moment == point.moment;
    intervals.push_back(has_both ? std::optional(Interval{low->value, high->value}) : std::nullopt);
  }
  return intervals;
}

// `points` covers the levels before and after the step, and `found.at` is an index into it.
HistoryStep describe_step(const Timeline& timeline, std::size_t case_index, Metric metric,
                          std::span<const SeriesPoint> points, const Step& found, const Strings& left_out) {
  constexpr std::size_t k_slack = 2; // where a step is found can move by a point or two as runs come in
  const std::uint32_t earliest = points[found.at - std::min(found.at, 1 + k_slack)].moment;
  const std::uint32_t latest = points[std::min(found.at + k_slack, points.size() - 1)].moment;
  const CaseHistory& history = timeline.cases[case_index];
  HistoryStep step{case_index, metric, points[found.at - 1].moment, points[found.at].moment, found.ratio};
  const auto first_at = [&](std::uint32_t moment) {
    return *std::ranges::lower_bound(history.observations, moment, {}, &Observation::moment);
  };
  step.setup_change = describe_setup_change(timeline, first_at(step.before), first_at(step.after));
  for (const AcceptedLevel& level : history.accepted) {
    if (level.metric == metric && level.moment > earliest && level.moment <= latest) {
      step.accepted = level.reason;
    }
  }
  step.next_command =
    bisect_command(timeline.moments[step.before], timeline.moments[step.after], history, metric, left_out) +
    (found.ratio < 1 ? " --scan" : " --explain");
  return step;
}

} // namespace

std::vector<HistoryStep> find_history_steps(const Timeline& timeline, std::size_t window,
                                            const Strings& left_out) {
  std::vector<std::vector<HistoryStep>> by_case(timeline.cases.size());
  parallel_for(by_case.size(), usable_cores(), [&](std::size_t index) {
    for (const Metric metric : k_metrics) {
      const std::vector<SeriesPoint> all = series_of(timeline.cases[index], metric);
      const auto points = std::span(all).last(std::min(all.size(), window));
      std::vector<double> values(points.size());
      std::ranges::transform(points, values.begin(), &SeriesPoint::value);
      const std::vector<Step> found = find_steps(values, intervals_at(points, timeline.cases[index], metric));
      for (std::size_t i = 0; i < found.size(); ++i) {
        const std::size_t start = i > 0 ? found[i - 1].at : 0;
        const std::size_t end = i + 1 < found.size() ? found[i + 1].at : points.size();
        by_case[index].push_back(describe_step(timeline, index, metric, points.subspan(start, end - start),
                                               {found[i].at - start, found[i].ratio}, left_out));
      }
    }
  });
  std::vector<HistoryStep> steps;
  for (const std::vector<HistoryStep>& more : by_case) {
    append(steps, more);
  }
  std::ranges::stable_sort(steps, std::greater(), [](const HistoryStep& step) {
    return std::pair(step.after, std::abs(std::log(step.ratio)));
  });
  return steps;
}

std::vector<double> runs_since_accepted(const CaseHistory& history, Metric metric) {
  std::uint32_t first = 0;
  for (const AcceptedLevel& level : history.accepted) {
    first = level.metric == metric ? std::max(first, level.moment) : first;
  }
  std::vector<double> values;
  for (const Observation& observation : history.observations) {
    if (observation.moment >= first && observation.value(metric) > 0) {
      values.push_back(observation.value(metric));
    }
  }
  return values;
}

} // namespace paceline
