#include "history/timeline.hpp"

#include "base/enum.hpp"
#include "base/json/fields.hpp"

#include <unordered_map>

namespace paceline {
namespace {

struct Run {
  std::int64_t id = 0;
  std::string command;
  std::uint32_t moment = 0;
  std::string arguments; // as JSON
};

// Oldest first.
Result<std::vector<Run>> read_runs(Database& history, Timeline& timeline) {
  std::vector<Run> runs;
  std::map<std::pair<std::string, std::string>, std::uint32_t> moments;
  TRY(history.query(
    "SELECT id, command, revision, version, started, arguments FROM runs WHERE excluded IS NULL ORDER BY "
    "position, started, id",
    {}, [&](const SqlRow& row) {
      const auto [moment, is_new] = moments.try_emplace({std::string(row.text(2)), std::string(row.text(3))},
                                                        static_cast<std::uint32_t>(moments.size()));
      if (is_new) {
        timeline.moments.push_back({moment->first.first, moment->first.second, std::string(row.text(4))});
      }
      runs.push_back({row.integer(0), std::string(row.text(1)), moment->second, std::string(row.text(5))});
    }));
  std::ranges::stable_sort(runs, {}, &Run::moment);
  return runs;
}

Observation observation_in(const SqlRow& row, std::uint32_t moment, bool with_kernels) {
  Observation observation{moment, static_cast<std::uint32_t>(row.integer(2)),
                          parse_enum<Outcome>(row.text(3)).value_or(Outcome::error)};
  int column = 4;
  const auto next = [&] { return static_cast<float>(row.real(column++).value_or(0)); };
  std::ranges::generate(observation.values, next);
  for (auto& interval : observation.intervals) {
    std::ranges::generate(interval, next);
  }
  const auto numbers = split_words(with_kernels ? row.text(column) : "", "{}\":,");
  observation.kernels.reserve(numbers.size() / 2);
  for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
    observation.kernels.emplace_back(
      parse_number<std::uint32_t>(numbers[i]).value_or(0),
      static_cast<float>(parse_number<std::int64_t>(numbers[i + 1]).value_or(0)));
  }
  return observation;
}

Result<> read_names(Database& history, Timeline& timeline) {
  TRY(history.query("SELECT id, flags, inputs, toolchain FROM setups", {}, [&](const SqlRow& row) {
    timeline.setups[static_cast<std::uint32_t>(row.integer(0))] = {
      std::string(row.text(1)), std::string(row.text(2)), std::string(row.text(3))};
  }));
  return history.query("SELECT id, name FROM kernels", {}, [&](const SqlRow& row) {
    timeline.kernel_names[static_cast<std::uint32_t>(row.integer(0))] = row.text(1);
  });
}

// One revision may have run on several releases of IREE, and then the latest at that time is meant.
auto accepted_moment(const std::vector<HistoryPoint>& moments, std::string_view name, std::string_view time) {
  auto found = std::ranges::find(moments, name, &HistoryPoint::revision);
  for (auto later = found; later != moments.end(); ++later) {
    found = later->revision == name && later->started <= time ? later : found;
  }
  return found != moments.end() ? found : std::ranges::find(moments, name, &HistoryPoint::version);
}

Result<> read_cases(Database& history, const TimelineQuery& query, const std::vector<Run>& runs,
                    Timeline& timeline) {
  std::unordered_map<std::int64_t, std::size_t> places; // by id
  TRY(history.query("SELECT id, name, machine FROM cases ORDER BY name, machine", {}, [&](const SqlRow& row) {
    if (passes_filters(query.filters, row.text(1))) {
      places[row.integer(0)] = timeline.cases.size();
      timeline.cases.push_back({std::string(row.text(1)), std::string(row.text(2))});
    }
  }));
  std::vector<const Run*> last_runs(timeline.cases.size());
  for (const Run& run : runs) {
    TRY(history.query("SELECT * FROM results WHERE run = ?", {run.id}, [&](const SqlRow& row) {
      if (const auto place = places.find(row.integer(1)); place != places.end()) {
        timeline.cases[place->second].observations.push_back(
          observation_in(row, run.moment, query.with_kernels));
        last_runs[place->second] = &run;
      }
    }));
  }
  TRY(
    history.query("SELECT case_id, metric, revision, reason, time FROM accepted", {}, [&](const SqlRow& row) {
      const auto moment = accepted_moment(timeline.moments, row.text(2), row.text(4));
      if (const auto metric = parse_enum<Metric>(row.text(1));
          metric && places.contains(row.integer(0)) && moment != timeline.moments.end()) {
        timeline.cases[places[row.integer(0)]].accepted.push_back(
          {*metric, static_cast<std::uint32_t>(moment - timeline.moments.cbegin()),
           std::string(row.text(3))});
      }
    }));
  for (std::size_t i = 0; i < last_runs.size(); ++i) {
    if (const Run* const run = last_runs[i]) {
      timeline.cases[i].command = run->command;
      timeline.cases[i].arguments =
        from_json<Strings>(parse_json(run->arguments).value_or(Json())).value_or(Strings());
    }
  }
  std::erase_if(timeline.cases, [](const CaseHistory& one) { return one.observations.empty(); });
  return {};
}

} // namespace

Result<Timeline> read_timeline(Database& history, const TimelineQuery& query) {
  Timeline timeline;
  TRY(history.reading([&]() -> Result<> {
    TRY(read_names(history, timeline));
    return read_cases(history, query, TRY(read_runs(history, timeline)), timeline);
  }));
  return timeline;
}

std::vector<SeriesPoint> series_of(const CaseHistory& history,
                                   const std::function<double(const Observation&)>& value_in) {
  std::vector<SeriesPoint> points;
  std::vector<double> values; // of the latest point
  for (const Observation& observation : history.observations) {
    if (const double value = value_in(observation); value > 0) {
      if (points.empty() || points.back().moment != observation.moment) {
        points.push_back({observation.moment});
        values.clear();
      }
      values.push_back(value);
      points.back().value = values.size() == 1 ? value : median(values);
    }
  }
  return points;
}

std::vector<SeriesPoint> series_of(const CaseHistory& history, Metric metric) {
  return series_of(history, [&](const Observation& one) { return one.value(metric); });
}

std::string describe_setup_change(const Timeline& timeline, const Observation& before,
                                  const Observation& after) {
  if (before.setup == after.setup || !timeline.setups.contains(before.setup) ||
      !timeline.setups.contains(after.setup)) {
    return {};
  }
  const StoredSetup& was = timeline.setups.at(before.setup);
  const StoredSetup& is = timeline.setups.at(after.setup);
  Strings parts;
  append(parts, was.flags != is.flags ? Strings{"flags"} : Strings{});
  append(parts, was.inputs != is.inputs ? Strings{"source or inputs"} : Strings{});
  append(parts, was.toolchain != is.toolchain
                  ? Strings{fmt::format("toolchain {} to {}", was.toolchain, is.toolchain)}
                  : Strings{});
  return join(parts, ", ");
}

} // namespace paceline
