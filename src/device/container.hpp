#pragma once

#include "device/device.hpp"

namespace paceline {

// A client such as docker is not the tool's parent, so the keeper can neither stop the tool nor see its
// memory. This prefixes `argv` with commands that enforce the limits inside the container.
Strings with_inner_limits(Strings argv, const ProcessLimits& limits);

// Sets Ending::over_memory if the watcher from with_inner_limits() killed the process.
void take_inner_ending(ProcessResult& process);

} // namespace paceline
