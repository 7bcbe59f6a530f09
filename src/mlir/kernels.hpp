#pragma once

// A module after the compiler's `flow` phase, in which its kernels have been formed.

#include "mlir/graph.hpp"

namespace paceline::ir {

// One place at which a kernel is called.
struct Dispatch {
  std::string kernel;
  std::set<NodeId> nodes; // the source nodes that it computes, if the source went through numbered()
};

std::vector<Dispatch> dispatches_in(const Operation& module);

// A target-independent module whose function returns its original results, and then those of each dispatch.
struct Tapped {
  Operation module;
  std::string function;
  std::size_t result_count = 0; // the number of original results
  std::vector<Dispatch> taps;   // one for each further result
};

// Dispatches inside loops are not tapped.
Result<Tapped> tapped(const Operation& module, const std::string& function);

} // namespace paceline::ir
