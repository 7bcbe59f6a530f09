#pragma once

#include "stages/measure/meter.hpp"

namespace paceline {

// Runs the case plain, profiled and traced in a shuffled order, round after round, and returns what each kind
// of capture costs. If one fails, there is a warning and no figure.
Result<std::vector<TraceCost>> measure_trace_cost(Meter& meter, const Settings& settings,
                                                  const ExclusiveLease& lease);

} // namespace paceline
