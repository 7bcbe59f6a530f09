#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Counting a module's dispatches adds a pass to its compile.
enum class Dispatches : std::uint8_t { counted, uncounted };

// Gives the trial its module, and that of its reference target, from the cache if they are there.
Result<> compile(Env& env, CaseRun& trial, Dispatches dispatches = Dispatches::counted);

// For a full trace, builds a module whose kernels point to their source, and keeps that source in the output
// folder. If that fails, the trace is made of the plain module.
Result<> compile_for_trace(Env& env, CaseRun& trial);

// Compiles once more, past the cache, to see what that costs.
Result<ProcessResult> compile_again(Env& env, CaseRun& trial);

} // namespace paceline
