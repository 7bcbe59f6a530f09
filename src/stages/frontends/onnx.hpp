#pragma once

// The parts of ONNX's row in the table of frontends.

#include "stages/frontends/frontend.hpp"

namespace paceline {

inline constexpr auto k_onnx_markers = std::to_array<Marker>({
  {"DecodeError: ", ErrorKind::bad_input,
   "the source is not a whole ONNX model; if it is a Git LFS pointer, run `git lfs pull`"},
  {"does not have an ir_version", ErrorKind::bad_input, "the source is not a whole ONNX model"},
  {"error: unrecognized arguments", ErrorKind::bad_input, "correct `import_flags`"},
  {"INVALID_ARGUMENT : ", ErrorKind::bad_input, "ONNX Runtime refuses these inputs"},
});

Result<Strings> onnx_external_data(const fs::path& source);
ImportPlan plan_onnx_import(const fs::path& source, std::uint64_t bytes, const Strings& flags);
Result<Importer> find_onnx_importer(const ImportPlan& plan, const Toolchain& toolchain, Env& env);
std::span<const EmbeddedFile> run_onnxruntime_script();

} // namespace paceline
