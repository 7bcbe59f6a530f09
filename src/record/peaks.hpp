#pragma once

// A device's measured peak flops and bandwidth, and the roofline lower bound on time that follows from them.

#include "base/units.hpp"

#include <optional>
#include <vector>

namespace paceline {

struct Bandwidth {
  std::uint64_t working_set = 0; // in bytes
  double bytes_per_second = 0;
};

struct Peaks {
  double flops_per_second = 0;       // in f32
  std::vector<Bandwidth> bandwidths; // by rising working set
};

// For each figure, the higher one. A disturbance only ever lowers what a probe finds.
Peaks best_of(Peaks one, const Peaks& other);

// The highest bandwidth among the nearest smaller probed working set and all larger ones, so it errs upwards.
// Nothing for a set that fits in the L1 cache, where the dispatch overhead dominates.
std::optional<double> bandwidth_for(const Peaks& peaks, double working_set);

// `working_set` is the bytes of one launch. `f32_flops` and `bytes` may be totals over many launches.
Nanoseconds floor_of(const Peaks& peaks, double f32_flops, double bytes, double working_set);

} // namespace paceline
