#pragma once

// The flags that make the compiler dump its IR, or run only some of its phases.

#include "iree/flags/flag_list.hpp"

#include <array>

namespace paceline {

// As --compile-to names them.
inline constexpr auto k_compiler_phases = std::to_array<std::string_view>(
  {"input", "abi", "preprocessing", "global-optimization", "dispatch-creation", "flow", "stream",
   "executable-sources", "executable-configurations", "executable-targets", "hal", "vm"});
inline constexpr std::string_view k_code_generation_phase = "executable-targets";

// Whether it comes after `stream`.
bool makes_executables(std::string_view phase);

FlagList flags_to_stop_after(std::string_view phase);
FlagList flags_to_resume_after(std::string_view phase); // or "start"
// Into files whose names end in .PHASE.mlir.
FlagList flags_to_dump_phases(std::string_view folder);
FlagList flags_to_dump_executables(std::string_view folder);
// Prints the kernels' sources instead of a module, with locations and without weights.
FlagList flags_to_print_kernel_sources();

// For iree-opt alone. It turns each named linalg operation into a linalg.generic.
FlagList flags_to_generalize();

// For iree-opt too.
FlagList flags_for_generic_form();
FlagList flags_to_leave_out_weights();

// Both write to stderr: a heading before each pass, or the whole module after each pass that changes it.
FlagList flags_to_name_each_pass();
FlagList flags_to_print_each_change();

} // namespace paceline
