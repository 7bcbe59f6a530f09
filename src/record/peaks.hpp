#pragma once

// The most that a device was seen to do, and so the least time that some work can take there.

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

// That of the nearest smaller set that was probed, or of a larger one if that is higher, so it errs upwards.
// Nothing for a set that fits a first-level cache, whose speed is lost in the cost of a dispatch.
std::optional<double> bandwidth_for(const Peaks& peaks, double working_set);

// `working_set` is the bytes of one launch, and the other two may be those of many.
Nanoseconds floor_of(const Peaks& peaks, double f32_flops, double bytes, double working_set);

} // namespace paceline
