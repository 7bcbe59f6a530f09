#pragma once

#include "device/device.hpp"

namespace paceline {

// A client such as docker is not the tool's parent: stopping it stops nothing, and its memory is not the
// tool's. So these go in front of the tool, inside the container.
Strings with_inner_limits(Strings argv, const ProcessLimits& limits);

// Says that a process went over that memory limit, if it did.
void take_inner_ending(ProcessResult& process);

} // namespace paceline
