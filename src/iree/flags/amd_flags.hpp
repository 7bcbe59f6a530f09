#pragma once

// The compiler's flags for AMD's GPUs. They start with --iree-hip- through 3.11, and with --iree-rocm- from
// 3.11 on.

#include "iree/flags/flag_list.hpp"

namespace paceline {

bool is_amd_flag(const Flag& flag);

// Switches `flag` to the other prefix, if the compiler's help lists only that spelling.
Flag spelt_as_in(std::string_view compiler_help, const Flag& flag);

// Whether the flags target an AMD GPU without naming its architecture, for which the compiler has no default.
bool leaves_amd_gpu_open(const FlagList& flags);
FlagList flags_for_amd_gpu(std::string_view architecture);

} // namespace paceline
