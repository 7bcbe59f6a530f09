#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// The traits of a prepared case; see mlir/scan/traits.hpp.
Result<Effects> effects_of(const CaseRun& run);
// Those that its timed call does not show. A sequence returns its arguments, and makes its own later calls.
Result<Effects> hidden_effects_of(const CaseRun& run);
Result<bool> takes_any_integers(const CaseRun& run);

// `text` is in the VM dialect.
Result<Module> compile_driver(const std::string& text, CaseRun& run);

// The module through which its effects can be seen, if one can be had; see iree/call_driver.hpp.
std::optional<fs::path> call_driver_of(CaseRun& run);

} // namespace paceline
