#include "workflows/history_limits.hpp"

#include "history/analysis.hpp"
#include "stages/shared/placement.hpp"
#include "stats/steps.hpp"

namespace paceline {
namespace {

std::string too_little_history(const Timeline& timeline, const std::string& id, const std::string& machine,
                               std::size_t runs) {
  std::string warning = fmt::format("too little history for a limit: {} of {} runs on {}", runs,
                                    k_fewest_runs_for_limit, machine);
  const auto elsewhere = std::ranges::find_if(timeline.cases, [&](const CaseHistory& history) {
    return history.name == id && history.machine != machine;
  });
  if (elsewhere != timeline.cases.end()) {
    warning += fmt::format("; those on {} do not count", elsewhere->machine);
  }
  return warning;
}

} // namespace

std::vector<std::optional<Limit>> limits_from_history(const Timeline& timeline, std::vector<CaseRun>& runs) {
  std::map<std::pair<std::string, std::string>, std::vector<double>> earlier;
  for (const CaseHistory& history : timeline.cases) {
    earlier[{history.name, history.machine}] = runs_since_accepted(history, Metric::latency);
  }
  std::vector<std::optional<Limit>> limits(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    CaseRun& run = runs[i];
    if (!place_on_device(run) || run.is_on_fallback()) {
      continue;
    }
    const std::string machine = run.placement.value_or(Placement()).machine;
    const std::vector<double>& latencies = earlier[{run.id(), machine}];
    if (const auto bound = limit_from(latencies)) {
      limits[i] = Limit{.metric = Metric::latency, .bound = *bound, .from_history = true};
    } else {
      run.log.warn(too_little_history(timeline, run.id(), machine, latencies.size()));
    }
  }
  return limits;
}

} // namespace paceline
