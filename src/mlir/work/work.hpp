#pragma once

// What one launch of a kernel computes and moves. Its named linalg operations must have been generalized.

#include "mlir/work/sizes.hpp"

namespace paceline::ir {

// Each figure is nothing if it depends on an unknown size, or on an operation that has no formula.
struct Work {
  std::optional<double> flops;
  // `flops` scaled by element width to its f32 equivalent, since a vector holds twice as many f16 as f32.
  std::optional<double> f32_flops;
  std::optional<double> bytes; // assuming that each needed element is read or written once

  bool operator==(const Work&) const = default;
};

// `constants` are those of the launch.
Work work_of(const Operation& kernel, const std::vector<Integer>& constants);

// The locations of the kernel's arithmetic operations, which show what was fused into it.
Strings locations_of_arithmetic(const Operation& kernel);

} // namespace paceline::ir
