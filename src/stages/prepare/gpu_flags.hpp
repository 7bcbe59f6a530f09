#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Gives a case for an AMD GPU the spelling of its flags that its compiler knows, and the architecture of its
// device if it names none. The record has the flags that were really used.
void fit_gpu_flags(CaseRun& run);

} // namespace paceline
