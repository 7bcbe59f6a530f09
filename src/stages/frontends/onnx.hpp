#pragma once

// The parts of ONNX's row in the table of frontends.

#include "stages/frontends/frontend.hpp"

namespace paceline {

Result<Strings> onnx_external_data(const fs::path& source);
// The opset version of the default domain. Nothing if the file cannot be read.
std::optional<std::uint64_t> onnx_opset(const fs::path& source);
ImportPlan plan_onnx_import(const ImportRequest& request);

} // namespace paceline
