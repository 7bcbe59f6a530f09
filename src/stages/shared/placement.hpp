#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Identifies the case's device, and checks it against the suite's `expect`. If the device is missing, the run
// switches to its fallback, if it has one.
Result<> place_on_device(CaseRun& run);

} // namespace paceline
