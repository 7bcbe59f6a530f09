#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Who must agree for a conformance case to pass.
enum class Judges : std::uint8_t { stock_tool, stock_tool_and_paceline };

// A source that the compiler cannot parse is a failure of the test here, and not the user's mistake.
Result<> compile_conformance_case(CaseRun& run);

// Runs a compiled case and lets iree-run-module judge its outputs, as the upstream harness does. Our own
// comparer explains a mismatch.
Result<> run_conformance_case(CaseRun& run, Judges judges);

} // namespace paceline
