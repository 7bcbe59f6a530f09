#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Those of a prepared case.
Result<Effects> effects_of(const CaseRun& run);

// The module through which its effects can be seen, if one can be had; see iree/call_driver.hpp.
std::optional<fs::path> call_driver_of(CaseRun& run);

} // namespace paceline
