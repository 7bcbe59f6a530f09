#pragma once

#include "iree/vmfb.hpp"

// iree-run-module calls one function once, and shows only its results. A small module that is loaded after
// the model can make several calls, and return arguments too. The model's own module stays as it is.

namespace paceline {

inline constexpr const char* k_call_once = "once"; // returns the arguments
inline constexpr const char* k_call_twice =
  "twice"; // returns the second call's results, and then the arguments

// The driver's source in the VM dialect, which needs no target and compiles quickly. Nothing unless
// can_be_driven(function).
std::optional<std::string> call_driver_source(const ExportedFunction& function);

// Calls in a row. Values are numbered: first the driver's arguments, and then the results of each call.
struct Wiring {
  struct Call {
    const ExportedFunction* function = nullptr;
    std::vector<std::size_t> operands;
  };

  std::string letters; // the type of each value, as a letter of the VM's calling convention
  std::size_t argument_count = 0;
  std::vector<Call> calls;
  std::vector<std::size_t> returned;
};

// Both functions make the same calls. The timed one returns nothing, so that results can be freed early.
inline constexpr const char* k_sequence_checked = "checked_calls";
inline constexpr const char* k_sequence_timed = "timed_calls";

bool can_be_driven(const ExportedFunction& function);
// Each function must be one that can be driven.
std::string sequence_driver_source(const Wiring& wiring);

} // namespace paceline
