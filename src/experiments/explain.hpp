#pragma once

#include "experiments/fault/cause/cure.hpp"
#include "stages/measure/contender.hpp"

namespace paceline {

struct ExplainSettings {
  bool enabled = false;
  FlagList extra_switches; // tried before the known ones
  Duration budget = 10min; // for one case
};

// Whether `result` shows that head is slower than a base that works, or fails.
bool needs_explaining(const CaseRun& base, const CaseRun& head, const CaseResult& result);

// For such a result, isolates what goes wrong, and looks for a change that makes head behave like base:
// base's compiler or runtime, the flags in which they differ, or a known switch. `base` must still have its
// outputs.
void explain(Contender& base, Contender& head, CaseResult& result, const ExplainSettings& settings);

// The same two functions for a case without a base, which either fails or is unchecked and so may hide a NaN.
// `passes` replaces the default test of a cure, which compiles and verifies as `run` does.
bool needs_explaining(const CaseResult& result);
void explain_alone(CaseRun& run, CaseResult& result, const ExplainSettings& settings,
                   const PassesWith& passes = {});

// If a kernel has certainly changed, add_layers_of_changes() maps the kernels to the model's layers.
bool has_changed_kernels(const CaseResult& result);
void add_layers_of_changes(const CaseRun& base, const CaseRun& head, CaseResult& result,
                           const Deadline& deadline);

} // namespace paceline
