#pragma once

// What keeps this host's scheduler out of a measurement.

#include "device/device.hpp"
#include "plan/case.hpp"

namespace paceline {

// What other work may take, per core of the host, before timings suffer.
inline constexpr double k_busy_share = 0.2;

// Cores differ in speed from moment to moment, by their clocks and their neighbours. On one core, both
// processes of a pair meet the same conditions. Nothing unless both devices are one thread that may run
// anywhere.
std::optional<int> core_to_share(const DeviceSpec& base, const DeviceSpec& head);

// The job as it should start just now: on `core`, and with workers that do not stall their caller.
Job steadied(Job job, const DeviceSpec& device, std::optional<int> core);

} // namespace paceline
