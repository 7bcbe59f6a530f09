#pragma once

#include "device/device.hpp"

namespace paceline {

// Helpers for devices that are reached through another program, such as ssh or a container client.

// For timeout(1), rounded up.
std::string whole_seconds(Duration duration);

// A shell or a container reports death by a signal as an exit code above 128.
void take_shell_status(ProcessResult& process);

} // namespace paceline
