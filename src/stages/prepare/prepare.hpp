#pragma once

// The order of the stages that take a case as far as it goes without running it.

#include "stages/prepare/compile.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Devices are ignored when cases are only built, as for a bundle or a legacy export.
enum class Devices : std::uint8_t { check, ignore };

// Checks the device, and then fetches, imports, compiles and binds.
Result<> prepare(CaseRun& run, Devices devices = Devices::check);
// Compile and bind, for a run that has been given its model and its source.
Result<> prepare_from_source(CaseRun& run);

// Prepares the runs in parallel.
void prepare_all(std::vector<CaseRun>& runs, Env& env, Devices devices = Devices::check);

// The request that compiles the run's main module.
CompileRequest compile_request_of(const CaseRun& run);

} // namespace paceline
