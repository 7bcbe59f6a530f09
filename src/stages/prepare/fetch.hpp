#pragma once

#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Downloads and generates what the model names.
Result<LocalModel> fetch(const Model& planned, Env& env);

} // namespace paceline
