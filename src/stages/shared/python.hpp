#pragma once

#include "stages/shared/env.hpp"

namespace paceline {

// The bin folder of a venv that has `packages`. It is made in the cache on first use.
Result<fs::path> python_with(Env& env, const Strings& packages, const std::string& interpreter = "python3");

} // namespace paceline
