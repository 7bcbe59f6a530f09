#pragma once

#include "device/device.hpp"

namespace paceline {

// It connects when it is first used. The machine needs only a POSIX shell, setsid and timeout.
std::unique_ptr<Device> open_ssh_device(const Transport& transport);

} // namespace paceline
