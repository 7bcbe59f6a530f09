#pragma once

#include "stages/shared/case_log.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Imports the source to MLIR with its frontend. A source without a frontend is passed on as it is.
Result<ImportedSource> import_source(const LocalModel& model, const Case& spec, const Toolchain& toolchain,
                                     Env& env, CaseLog& log);

// The types of `inputs`, which a checkpoint is exported for.
Result<std::vector<TensorType>> types_to_export_for(const std::vector<Value>& inputs, Store& store);

} // namespace paceline
