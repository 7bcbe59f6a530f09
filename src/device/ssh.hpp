#pragma once

#include "device/device.hpp"

namespace paceline {

// An address is ssh's options, and last the destination.
Result<> check_ssh_address(const Strings& address);
std::string ssh_destination(const Strings& address);

// It connects when it is first used. The machine needs only a POSIX shell, setsid and timeout.
std::unique_ptr<Device> open_ssh_device(const Transport& transport);

} // namespace paceline
