#pragma once

#include "stages/shared/env.hpp"

namespace paceline {

struct PythonVenv {
  fs::path bin;
  fs::path site_packages;
  Strings installed; // each package with its version, since asking for a name does not fix that
};

// A venv that has `packages`. It is made in the cache on first use, after a note of their `size` if
// that is known.
Result<PythonVenv> python_with(Env& env, const Strings& packages, const std::string& interpreter = "python3",
                               std::string_view size = {});

} // namespace paceline
