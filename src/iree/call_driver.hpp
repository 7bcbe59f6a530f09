#pragma once

#include "iree/vmfb.hpp"

// iree-run-module calls one function once, and shows only its results. A small module that is loaded after
// the model can call it twice, and return its arguments too. The model's own module stays as it is.

namespace paceline {

inline constexpr const char* k_call_once = "once"; // returns the arguments
inline constexpr const char* k_call_twice =
  "twice"; // returns the second call's results, and then the arguments

// In the VM dialect, which needs no target and compiles at once. Nothing for a function that cannot be called
// in this way.
std::optional<std::string> call_driver_source(const ExportedFunction& function);

} // namespace paceline
