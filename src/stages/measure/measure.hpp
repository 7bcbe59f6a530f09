#pragma once

// The order of the steps that measure a case that has been verified.

#include "stages/measure/meter.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Waits for an exclusive lease on the machine of the case's device.
Result<ExclusiveLease> reserve_machine(CaseRun& run);

Result<std::unique_ptr<Meter>> open_meter(CaseRun& run, ModuleRunner runner, const ExclusiveLease& lease);

Result<> measure_memory(CaseRun& run, Meter& meter, const ExclusiveLease& lease);
// Does nothing unless the case asks for a full trace.
Result<> keep_full_trace(CaseRun& run, Meter& meter, const ExclusiveLease& lease);

// Measures latency, lists the kernels and decides the `limits`. `gates` is the number of limits in the whole
// run.
Result<> measure(CaseRun& run, Meter& meter, const std::vector<Limit>& limits, std::size_t gates,
                 const ExclusiveLease& lease);

} // namespace paceline
