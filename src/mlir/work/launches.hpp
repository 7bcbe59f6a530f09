#pragma once

// Which kernels a call launches, in a module after the compiler's `executable-sources` phase.

#include "base/result.hpp"
#include "mlir/work/sizes.hpp"

namespace paceline::ir {

// One place at which a kernel is dispatched.
struct Launch {
  std::string kernel;
  std::vector<Integer> constants; // the push constants, which include dynamic sizes
  std::string location;
  bool happens_once = true; // false inside a loop or a branch
};

// `arguments` are the shapes of the function's arguments, each empty if it is not known.
Result<std::vector<Launch>> launches_of(const Operation& module, std::string_view function,
                                        const std::vector<Shape>& arguments);

// The function of each kernel, by its name.
std::map<std::string, const Operation*> kernel_functions(const Operation& module);

} // namespace paceline::ir
