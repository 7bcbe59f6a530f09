#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Adapts the flags of a case for an AMD GPU: spells them as its compiler does, and adds the device's
// architecture if they name none. The record has the flags that were really used.
void fit_gpu_flags(CaseRun& run);

} // namespace paceline
