#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// If the model's source is ONNX, replaces it with the MLIR that IREE's importer makes of it.
Result<> import_onnx(Env& env, CaseRun& trial);

// A hash of an ONNX model, with the weights that it keeps in other files.
Result<std::string> onnx_digest(Store& store, const fs::path& onnx_file);

} // namespace paceline
