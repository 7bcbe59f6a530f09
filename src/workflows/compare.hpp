#pragma once

#include "experiments/explain.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

struct CompareSettings {
  std::vector<Metric> metrics; // those that can be findings
  bool always_measure = false;
  bool always_profile = false; // even a case whose time has not changed
  ExplainSettings explain;
};

// One is missing for a case that was added or removed.
struct StartPair {
  std::optional<CaseStart> base;
  std::optional<CaseStart> head;
};

struct CompareRequest {
  std::vector<StartPair> cases;
  CompareSettings settings;
  std::size_t paired = 1; // the cases that both sides have, over all shards
  Toolchains toolchains;
  bool toolchains_differ = false;
  std::function<void()> before_explaining; // once every case has its result
};

// Compiles and verifies both sides of all the cases, and then measures them in turns until each is decided.
// Explanations come last.
void compare_cases(const CompareRequest& request, Env& env, const ResultSink& sink);

} // namespace paceline
