#include "history/timeline.hpp"

#include "base/enum.hpp"
#include "base/json/fields.hpp"
#include "history/schema.hpp"
#include "iree/releases.hpp"
#include "plan/case.hpp"
#include "stats/series.hpp"
#include "stats/steps.hpp"

#include <unordered_map>

namespace paceline {
namespace {

struct Run {
  std::int64_t id = 0;
  std::string command;
  std::uint32_t moment = 0;
  std::string arguments; // as JSON
  std::string branch;
};

// The lower its rank, the more a branch is wanted. One without a rank is not wanted at all.
using BranchRanks = std::map<std::string, std::size_t>;

Result<BranchRanks> rank_branches(Database& history, const TimelineQuery& query) {
  Strings branches;
  TRY(history.query(
    "SELECT branch FROM runs WHERE excluded IS NULL AND branch != '' GROUP BY branch ORDER BY "
    "branch = ? AND count(*) >= ? DESC, branch IN ('main', 'master') DESC, count(*) DESC, branch",
    {query.own_branch, static_cast<std::int64_t>(k_fewest_runs_for_limit)},
    [&](const SqlRow& row) { branches.emplace_back(row.text("branch")); }));
  BranchRanks ranks;
  for (const std::string& branch : branches) {
    if (query.branches.empty()) {
      ranks.emplace(branch, ranks.size());
    } else if (passes_filters(query.branches, branch)) {
      ranks.emplace(branch, 0);
    }
  }
  if (ranks.empty() && !query.branches.empty()) {
    return fail(ErrorKind::nothing_selected, "{} has no run of the branch {}{}", history.name(),
                query.branches.front(), suggest(query.branches.front(), branches));
  }
  if (ranks.contains("main") && ranks.contains("master")) { // it was renamed
    ranks["main"] = ranks["master"] = std::min(ranks["main"], ranks["master"]);
  }
  return ranks;
}

// For each machine, the branches whose runs count.
using ChosenBranches = std::map<std::string, Strings>;

Result<ChosenBranches> choose_branches(Database& history, const TimelineQuery& query) {
  const BranchRanks ranks = TRY(rank_branches(history, query));
  ChosenBranches chosen;
  TRY(history.query("SELECT DISTINCT machine, branch FROM runs JOIN results ON run = runs.id JOIN cases ON "
                    "case_id = cases.id WHERE excluded IS NULL AND branch != ''",
                    {}, [&](const SqlRow& row) {
                      const auto rank = ranks.find(std::string(row.text("branch")));
                      if (rank == ranks.end()) {
                        return;
                      }
                      Strings& best = chosen[std::string(row.text("machine"))];
                      if (best.empty() || rank->second < ranks.at(best.front())) {
                        best = {rank->first};
                      } else if (rank->second == ranks.at(best.front())) {
                        best.push_back(rank->first);
                      }
                    }));
  return chosen;
}

// Oldest first. The runs of one commit are in the order of IREE's releases, whichever ran first.
Result<std::vector<Run>> read_runs(Database& history, Timeline& timeline) {
  struct Stored {
    std::pair<double, std::int64_t> order;
    HistoryPoint point;
    Run run;
  };
  std::vector<Stored> stored;
  TRY(history.query(
    "SELECT * FROM runs WHERE excluded IS NULL ORDER BY position, started, id", {}, [&](const SqlRow& row) {
      const auto text = [&](const char* name) { return std::string(row.text(name)); };
      stored.push_back({{row.real("position").value_or(0), release_order(text("version"))},
                        {text("revision"), text("version"), text("started")},
                        {row.integer("id"), text("command"), 0, text("arguments"), text("branch")}});
    }));
  std::ranges::stable_sort(stored, {}, &Stored::order);
  std::vector<Run> runs;
  std::map<std::pair<std::string, std::string>, std::uint32_t> moments;
  for (auto& [order, point, run] : stored) {
    const auto [moment, is_new] =
      moments.try_emplace({point.revision, point.version}, static_cast<std::uint32_t>(moments.size()));
    if (is_new) {
      timeline.moments.push_back(point);
    }
    run.moment = moment->second;
    runs.push_back(std::move(run));
  }
  std::ranges::stable_sort(runs, {}, &Run::moment);
  return runs;
}

// The column indices of the `results` table. A history has millions of rows, so names are looked up only
// once.
struct ResultColumns {
  struct Figure {
    SqlColumn column;
    std::size_t metric;
    float Observed::* part;
  };

  explicit ResultColumns(const SqlRow& row)
    : case_id(row.column("case_id")),
      setup(row.column("setup")),
      outcome(row.column("outcome")),
      kernels(row.column("kernels")) {
    for (const MetricColumns& names : metric_columns()) {
      const auto metric = static_cast<std::size_t>(names.metric);
      figures.push_back({row.column(names.value), metric, &Observed::value});
      if (has_interval(names.metric)) {
        figures.push_back({row.column(names.low), metric, &Observed::low});
        figures.push_back({row.column(names.high), metric, &Observed::high});
      }
    }
  }

  SqlColumn case_id;
  SqlColumn setup;
  SqlColumn outcome;
  SqlColumn kernels;
  std::vector<Figure> figures;
};

Observation observation_in(const SqlRow& row, const ResultColumns& columns, std::uint32_t moment,
                           const TimelineQuery& query) {
  Observation observation{moment, static_cast<std::uint32_t>(row.integer(columns.setup)),
                          parse_enum<Outcome>(row.text(columns.outcome)).value_or(Outcome::error)};
  for (const auto& [column, metric, part] : columns.figures) {
    observation.metrics[metric].*part = static_cast<float>(row.real(column).value_or(Observed::k_unmeasured));
  }
  const auto numbers = split_words(query.with_kernels ? row.text(columns.kernels) : "", "{}\":,");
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
    timeline.setups[static_cast<std::uint32_t>(row.integer("id"))] = {
      std::string(row.text("flags")), std::string(row.text("inputs")), std::string(row.text("toolchain"))};
  }));
  return history.query("SELECT id, name FROM kernels", {}, [&](const SqlRow& row) {
    timeline.kernel_names[static_cast<std::uint32_t>(row.integer("id"))] = row.text("name");
  });
}

// If the revision ran on several IREE releases, picks the latest one that had run by `time`.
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
    if (passes_filters(query.filters, row.text("name"))) {
      places[row.integer("id")] = timeline.cases.size();
      timeline.cases.push_back({std::string(row.text("name")), std::string(row.text("machine"))});
    }
  }));
  std::vector<const Run*> last_runs(timeline.cases.size());
  std::optional<ResultColumns> found_columns;
  ChosenBranches branches = TRY(choose_branches(history, query));
  for (const Run& run : runs) {
    TRY(history.query("SELECT * FROM results WHERE run = ?", {run.id}, [&](const SqlRow& row) {
      const ResultColumns& columns = found_columns ? *found_columns : found_columns.emplace(row);
      const auto place = places.find(row.integer(columns.case_id));
      if (place == places.end()) {
        return;
      }
      CaseHistory& one = timeline.cases[place->second];
      if (run.branch.empty() || has(branches[one.machine], run.branch)) {
        one.observations.push_back(observation_in(row, columns, run.moment, query));
        last_runs[place->second] = &run;
      } else if (!has(timeline.other_branches, run.branch)) {
        timeline.other_branches.push_back(run.branch);
      }
    }));
  }
  TRY(history.query("SELECT * FROM accepted", {}, [&](const SqlRow& row) {
    const auto moment = accepted_moment(timeline.moments, row.text("revision"), row.text("time"));
    const auto metric = parse_enum<Metric>(row.text("metric"));
    const auto place = places.find(row.integer("case_id"));
    if (metric && place != places.end() && moment != timeline.moments.end()) {
      timeline.cases[place->second].accepted.push_back(
        {*metric, static_cast<std::uint32_t>(moment - timeline.moments.cbegin()),
         std::string(row.text("reason"))});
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

std::vector<SeriesPoint> series_of(const CaseHistory& history, Metric metric, float Observed::* part) {
  std::vector<SeriesPoint> points;
  std::vector<double> values; // of the latest point
  for (const Observation& observation : history.observations) {
    if (const double value = observation.of(metric).*part; is_possible(metric, value)) {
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

std::string describe_setup_change(const Timeline& timeline, const Observation& before,
                                  const Observation& after) {
  if (before.setup == after.setup || !timeline.setups.contains(before.setup) ||
      !timeline.setups.contains(after.setup)) {
    return {};
  }
  const StoredSetup& was = timeline.setups.at(before.setup);
  const StoredSetup& is = timeline.setups.at(after.setup);
  Strings parts;
  if (was.flags != is.flags) {
    parts.emplace_back("flags");
  }
  if (was.inputs != is.inputs) {
    parts.emplace_back("source or inputs");
  }
  if (was.toolchain != is.toolchain) {
    parts.push_back(fmt::format("toolchain {} to {}", was.toolchain, is.toolchain));
  }
  return join(parts, ", ");
}

} // namespace paceline
