#pragma once

#include "experiments/explain.hpp"
#include "workflows/run.hpp"

namespace paceline {

struct CompareSettings {
  std::vector<Metric> metrics{Metric::latency}; // those that can be findings
  bool always_measure = false;
  ExplainSettings explain;
  std::size_t comparisons = 1; // that take samples, over all shards
  Toolchains toolchains;
};

// Positions among the trials. One is missing for a case that was added or removed.
struct PairedTrials {
  std::optional<std::size_t> base;
  std::optional<std::size_t> head;
};

// Compiles and verifies all the trials, and then measures the pairs in turns until each is decided.
void compare_cases(Env& env, std::vector<CaseRun>& trials, const std::vector<PairedTrials>& pairings,
                   const CompareSettings& settings, const ResultSink& sink);

} // namespace paceline
