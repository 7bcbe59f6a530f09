#pragma once

#include "stages/shared/products.hpp"

namespace paceline {

// Finds what would keep the function from being called, as far as MLIR text tells before it is compiled: a
// dynamic shape without inputs, and parameters that no file gives.
Result<> preflight(const Case& spec, const LocalModel& local, const ImportedSource& source);

} // namespace paceline
