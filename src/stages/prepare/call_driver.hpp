#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// The traits of a prepared case; see mlir/scan/traits.hpp.
Result<Effects> effects_of(const CaseRun& run);
// The effects that the timed call does not show. A sequence has none, since it returns its arguments and
// makes its own later calls.
Result<Effects> hidden_effects_of(const CaseRun& run);
Result<bool> takes_any_integers(const CaseRun& run);

// `text` is in the VM dialect.
Result<Module> compile_driver(const std::string& text, CaseRun& run);

// The driver module that makes the case's side effects visible, if one can be built; see
// iree/call_driver.hpp.
std::optional<fs::path> call_driver_of(CaseRun& run);

} // namespace paceline
