#pragma once

#include "history/database.hpp"
#include "record/record.hpp"

namespace paceline {

// A history as it is read: its revisions in order, and what each case gave at them. Excluded runs are left
// out.

// A revision, with the release of IREE that it ran on.
struct HistoryPoint {
  std::string revision;
  std::string version;
  std::string started;
};

// One metric in one run. Floats keep a long history small.
struct Observed {
  static constexpr float k_unmeasured = -1;

  float value = k_unmeasured;
  float low = k_unmeasured;
  float high = k_unmeasured;
};

// One case in one run.
struct Observation {
  std::uint32_t moment = 0;
  std::uint32_t setup = 0;
  Outcome outcome = Outcome::pass;
  std::array<Observed, k_metric_count> metrics{};
  std::vector<std::pair<std::uint32_t, float>> kernels;

  const Observed& of(Metric metric) const { return metrics[static_cast<std::size_t>(metric)]; }
  double value(Metric metric) const { return of(metric).value; }
};

struct AcceptedLevel {
  Metric metric = Metric::latency;
  std::uint32_t moment = 0; // the first moment of the level
  std::string reason;
};

struct CaseHistory {
  std::string name;
  std::string machine;
  std::string command;                   // the command that last measured the case
  Strings arguments;                     // of that command
  std::vector<Observation> observations; // oldest first
  std::vector<AcceptedLevel> accepted;
};

// The fields are only compared for equality, except `toolchain`, which is also shown to the user.
struct StoredSetup {
  std::string flags;
  std::string inputs;
  std::string toolchain;
};

struct Timeline {
  std::vector<HistoryPoint> moments;
  std::vector<CaseHistory> cases; // by name
  std::map<std::uint32_t, StoredSetup> setups;
  std::map<std::uint32_t, std::string> kernel_names;
  Strings other_branches; // whose runs were left out
};

struct TimelineQuery {
  Strings filters;
  bool with_kernels = false;
  // Performance differs between branches, so each machine's series use one branch: `own_branch` if it has
  // enough runs, else main and master, else the branch with the most runs. Runs without a branch are always
  // included.
  std::string own_branch;
  Strings branches; // globs, in place of that choice
};

Result<Timeline> read_timeline(Database& history, const TimelineQuery& query);

struct SeriesPoint {
  std::uint32_t moment = 0;
  double value = 0;
};

// The median of each moment's runs. A moment without a value has no point.
std::vector<SeriesPoint> series_of(const CaseHistory& history, Metric metric,
                                   float Observed::* part = &Observed::value);

// "flags, toolchain 3.7.0 to 3.8.0", or empty if they are the same or one is unknown.
std::string describe_setup_change(const Timeline& timeline, const Observation& before,
                                  const Observation& after);

} // namespace paceline
