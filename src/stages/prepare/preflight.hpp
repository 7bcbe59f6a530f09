#pragma once

// Checks of the MLIR text that find out, before a long compile, that the function could not be called.

#include "stages/shared/products.hpp"

namespace paceline {

// Fails if the function has a dynamic shape and no inputs are given.
Result<> check_shapes(const Case& spec, const LocalModel& local, const ImportedSource& source);
// Fails if the source loads a parameter that no file provides.
Result<> check_parameters(const Case& spec, const LocalModel& local, const ImportedSource& source);

} // namespace paceline
