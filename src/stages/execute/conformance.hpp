#pragma once

#include "stages/shared/case_run.hpp"
#include "stages/shared/env.hpp"

namespace paceline {

// A source that the compiler cannot parse is a failure of the test here, and not the user's mistake.
Result<> compile_conformance_case(Env& env, CaseRun& trial);

// Runs a compiled case and lets iree-run-module judge its outputs, as the upstream harness does. Our own
// comparer explains a mismatch, and if `is_strict` it must agree with a pass too.
Result<> run_conformance_case(Env& env, CaseRun& trial, bool is_strict);

} // namespace paceline
