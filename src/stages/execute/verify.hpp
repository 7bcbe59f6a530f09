#pragma once

// The order of the steps that call a prepared case once and check what it gives.

#include "stages/execute/outputs.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

FlagList run_flags_of_reference(const Case& spec, const ReferenceBuild& build);

Result<ModuleRunner> open_runner(CaseRun& run);

// Whether to fetch the outputs of a case that has nothing to check them against.
enum class UncheckedOutputs : std::uint8_t { drop, keep };

// Checks the results against whatever the model says they must be, and returns those that it checked.
Result<Outputs> verify(CaseRun& run, ModuleRunner& runner,
                       UncheckedOutputs unchecked = UncheckedOutputs::drop);

// Also compares the case's `actual` outputs with those of another case with the same inputs, such as its
// base.
Result<> verify_against_case(CaseRun& run, const Outputs& actual, CaseRun& other, const Outputs& expected,
                             const OutputRule& rule);

} // namespace paceline
