#pragma once

#include "mlir/operation.hpp"

namespace paceline::ir {

// Inlines the dispatches of a module in the `flow` phase as plain tensor operations, so that another compile
// can form its own. Dispatches with dynamic shapes are left as they are.
Operation with_kernels_dissolved(Operation module);

} // namespace paceline::ir
