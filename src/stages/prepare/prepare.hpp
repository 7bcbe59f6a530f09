#pragma once

// The order of the stages that take a case as far as it goes without running it.

#include "stages/prepare/compile.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Only a bundle is built without a look at its devices.
enum class Devices : std::uint8_t { check, ignore };

// The device, fetch, import, compile and bind.
Result<> prepare(CaseRun& run, Devices devices = Devices::check);
// Compile and bind, for a run that has been given its model and its source.
Result<> prepare_from_source(CaseRun& run);

// For many, in parallel.
void prepare_all(std::vector<CaseRun>& runs, Env& env, Devices devices = Devices::check);

// What gives the run its module.
CompileRequest compile_request_of(const CaseRun& run);

} // namespace paceline
