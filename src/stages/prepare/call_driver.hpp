#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// The traits of a prepared case; see mlir/traits.hpp.
Result<Effects> effects_of(const CaseRun& run);
Result<bool> takes_any_integers(const CaseRun& run);

// `text` is in the VM dialect.
Result<Module> compile_driver(const std::string& text, CaseRun& run);

// The module through which its effects can be seen, if one can be had; see iree/call_driver.hpp.
std::optional<fs::path> call_driver_of(CaseRun& run);

} // namespace paceline
