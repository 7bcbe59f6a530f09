#pragma once

#include "stages/measure/meter.hpp"

namespace paceline {

// Runs the case plain, profiled and traced in a shuffled order, round after round, and records what each kind
// of capture costs. One that fails gets a warning. The caller must have reserved the host.
Result<> measure_trace_cost(Env& env, CaseRun& trial, Meter& meter);

} // namespace paceline
