#pragma once

// What would keep the function from being called, as far as MLIR text tells before it is compiled.

#include "stages/shared/products.hpp"

namespace paceline {

// A dynamic shape needs inputs.
Result<> check_shapes(const Case& spec, const LocalModel& local, const ImportedSource& source);
// Some file must give each parameter.
Result<> check_parameters(const Case& spec, const LocalModel& local, const ImportedSource& source);

} // namespace paceline
