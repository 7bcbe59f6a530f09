#pragma once

// The order of the steps that call a prepared case once and check what it gives.

#include "stages/execute/outputs.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

Result<ModuleRunner> open_runner(CaseRun& run);

// What to bring back of a case whose model does not say what its outputs must be.
enum class UncheckedOutputs : std::uint8_t { drop, keep };

// Checks the results against whatever the model says they must be, and returns those that it checked.
Result<Outputs> verify(CaseRun& run, ModuleRunner& runner,
                       UncheckedOutputs unchecked = UncheckedOutputs::drop);

OutputRule output_rule_of(const CaseRun& run, std::string reference);
// Keeps the verdict. A mismatch ends the case.
Result<> accept_check(CaseRun& run, OutputCheck check);

} // namespace paceline
