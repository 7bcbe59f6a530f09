#pragma once

#include "stages/benchmark.hpp"

namespace paceline {

struct KernelProfile {
  Profile profile;
  std::vector<KernelTime> kernels; // slowest first
  Duration cost{};                 // of the processes that it took
};

// Times the kernels in a short run of its own. Fails only if that run does; a runtime or a driver that has no
// way to time kernels gives a profile that says so.
Result<KernelProfile> profile_kernels(Runner& runner, const Trial& trial, const Calibration& calibration);

} // namespace paceline
