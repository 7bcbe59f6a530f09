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

// For such a result, cuts out what goes wrong, and looks for what takes head back: the other half of the
// toolchain, flags in which they differ, or a known switch. `base` must still have its outputs.
void explain(Contender& base, Contender& head, CaseResult& result, const ExplainSettings& settings);

// The same two for a case without a base. It fails, or is unchecked and so may hide a NaN. `passes` takes the
// place of compiling and verifying it as `run` does.
bool needs_explaining(const CaseResult& result);
void explain_alone(CaseRun& run, CaseResult& result, const ExplainSettings& settings,
                   const PassesWith& passes = {});

// Gives the kernels of both sides their layers, if one of them has certainly changed.
bool has_changed_kernels(const CaseResult& result);
void add_layers_of_changes(const CaseRun& base, const CaseRun& head, CaseResult& result,
                           const Deadline& deadline);

} // namespace paceline
