#pragma once

#include "stages/prepare/compile.hpp"

namespace paceline {

enum class Form : std::uint8_t {
  generic,
  generalized, // generic, and with linalg.generic in place of each named linalg operation
  readable,
};

// Has the compiler's iree-opt write `source` again, as k_module_name in the folder that it returns. It does
// so even after an interrupt, unless it has a deadline.
Result<TempFolder> reprint(const Compiler& compiler, const fs::path& source, Form form,
                           const Deadline& deadline, Env& env);

} // namespace paceline
