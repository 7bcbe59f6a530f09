#pragma once

// The most memory that a module holds on its device: weights, inputs, results and what lies between kernels.

#include "stages/measure/benchmark.hpp"

namespace paceline {

// False if counting would take minutes, as for a model that needs all the cores of a large machine.
bool is_memory_quick_to_count(const DeviceSpec& device, const Calibration& calibration);

Result<Memory> count_memory(ModuleRunner& runner, const Calibration& calibration,
                            const ExclusiveLease& lease);

} // namespace paceline
