#pragma once

#include "experiments/explain.hpp"
#include "workflows/run.hpp"

namespace paceline {

struct BisectSettings {
  Strings versions; // oldest first
  std::function<Result<Toolchain>(std::size_t version)> toolchain_of;
  std::optional<Metric> metric;
  bool scan = false;
  ExplainSettings explain;
};

// Fills in the record's bisection and toolchains, and gives the sink a comparison for each change.
Result<> bisect_case(Env& env, const Case& spec, const BisectSettings& settings, Record& record,
                     const ResultSink& sink);

} // namespace paceline
