#pragma once

#include "mlir/operation.hpp"

namespace paceline::ir {

// Writes each kernel of a module in the `flow` phase out as plain tensor operations where it is called, so
// that another build can form kernels of its own. It leaves those that have dynamic shapes.
Operation with_kernels_dissolved(Operation module);

} // namespace paceline::ir
