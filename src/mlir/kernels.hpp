#pragma once

// A module after the compiler's `flow` phase, in which its kernels have been formed.

#include "mlir/graph.hpp"

namespace paceline::ir {

// One place at which a kernel is called.
struct Dispatch {
  std::string kernel;
  std::set<NodeId> nodes; // that it computes, wholly or in part, if the source was numbered
};

std::vector<Dispatch> dispatches_in(const Operation& module);

// A module for any target, whose function returns its old results and then what each dispatch made.
struct Tapped {
  Operation module;
  std::string function;
  std::size_t result_count = 0; // of the old ones
  std::vector<Dispatch> taps;   // one for each further result
};

// Dispatches inside loops are not tapped.
Result<Tapped> tapped(const Operation& module, const std::string& function);

} // namespace paceline::ir
