#pragma once

#include "experiments/explain.hpp"
#include "experiments/tuning/tune.hpp"
#include "history/timeline.hpp"
#include "stages/shared/case_run.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

struct RunRequest {
  std::vector<CaseStart> cases;
  std::size_t gates = 1;           // over all shards
  std::optional<Timeline> history; // the source of further limits on latency
  std::size_t shards = 1;          // of the whole run, each of which takes limits from that history
  ExplainSettings explain;
  std::optional<TuneSettings> tuning;      // for each case that gets a latency
  std::function<void()> before_explaining; // once every case has its result
};

// Compiles all the cases, and then verifies and measures them, one at a time on each machine. Explaining and
// tuning come last.
void run_cases(RunRequest request, Env& env, const ResultSink& sink);

} // namespace paceline
