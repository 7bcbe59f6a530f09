#pragma once

#include "device/device.hpp"

namespace paceline {

// This host, directly or behind a wrapper. `shared_folder` is where files are gathered for a container.
std::unique_ptr<Device> open_local_device(const Transport& transport, const fs::path& shared_folder);

// Whether a container command includes with_inner_limits(). Recorded commands omit it for readability.
enum class InnerLimits : std::uint8_t { enforced, left_out };

// The shell command that runs a job on the machine where that command is typed.
std::string local_shell_command(const Transport& transport, const Job& job,
                                InnerLimits inner_limits = InnerLimits::left_out);

} // namespace paceline
