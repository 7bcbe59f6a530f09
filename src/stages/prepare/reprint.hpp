#pragma once

#include "stages/prepare/compile.hpp"

namespace paceline {

enum class Form : std::uint8_t {
  generic,
  generalized, // generic, and with linalg.generic in place of each named linalg operation
  readable,
};

// Has the compiler's iree-opt print `source` in `form`, as k_module_name in the returned folder. Without a
// deadline, it runs even after an interrupt.
Result<TempFolder> reprint(const Compiler& compiler, const fs::path& source, Form form,
                           const Deadline& deadline, Env& env);

} // namespace paceline
