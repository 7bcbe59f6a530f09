#pragma once

#include "experiments/explain.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

struct BisectSettings {
  std::optional<Metric> metric; // nothing if only failures count
  bool scan = false;
  ExplainSettings explain;
};

struct BisectRequest {
  Case spec;
  Strings versions; // oldest first
  std::function<Result<Toolchain>(const std::string& version)> toolchain_of;
  BisectSettings settings;
  std::function<void()> before_explaining; // once the sink has every change
};

// Fills in the record's bisection and toolchains, and gives the sink a comparison for each change.
Result<> bisect_case(const BisectRequest& request, Env& env, Record& record, const ResultSink& sink);

} // namespace paceline
