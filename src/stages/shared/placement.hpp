#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Finds out what the case's device really is, and holds it to the suite's `expect`. If the device is not
// there, the run becomes that of its fallback, if it has one.
Result<> place_on_device(CaseRun& run);

} // namespace paceline
