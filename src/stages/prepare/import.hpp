#pragma once

#include "stages/shared/case_log.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// The MLIR that the source's frontend makes of it. A source without a frontend is passed on as it is.
Result<ImportedSource> import_source(const LocalModel& model, const Case& spec, const Toolchain& toolchain,
                                     Env& env, CaseLog& log);

// Those of `inputs`, which a checkpoint is exported for.
Result<std::vector<TensorType>> types_to_export_for(const std::vector<Value>& inputs, Store& store);

} // namespace paceline
