#pragma once

// What keeps this host's scheduler out of a measurement.

#include "device/device.hpp"
#include "plan/case.hpp"

namespace paceline {

// What other work may take, per core of the host, before timings suffer.
inline constexpr double k_busy_share = 0.2;

// A core's speed varies with its clock and its neighbours, so both processes of a pair run on the same core.
// Nothing unless both devices are single-threaded and not pinned.
std::optional<int> core_to_share(const DeviceSpec& base, const DeviceSpec& head);

// Pins the job to `core`, and sets its scheduling policy for the host's current load, so that workers do not
// stall their caller.
Job steadied(Job job, const DeviceSpec& device, std::optional<int> core);

} // namespace paceline
