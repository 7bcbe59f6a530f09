#pragma once

#include "stages/measure/contender.hpp"

namespace paceline {

struct ExplainSettings {
  bool enabled = false;
  FlagList extra_switches; // tried before the known ones
};

// If `result` shows that head is slower than a base that works, or fails, looks for what takes head back: the
// other half of the toolchain, flags in which they differ, or a known switch. `base` must still have its
// outputs.
void explain(Contender& base, Contender& head, CaseResult& result, const ExplainSettings& settings);

} // namespace paceline
