#pragma once

// The command lines of iree-compile and of the ONNX importer.

#include "base/files.hpp"
#include "base/text.hpp"
#include "iree/flags/flag_list.hpp"

namespace paceline {

// Both tools work in a folder of their own, on files with fixed names. The source's name ends up inside the
// module, so this gives the same bytes wherever the source lives.
inline constexpr const char* k_module_name = "model.vmfb";
inline constexpr const char* k_imported_name = "model.mlir";
inline constexpr const char* k_imported_parameters_name = "model_params.irpa";

std::string fixed_source_name(const fs::path& source);

Strings compile_command(const fs::path& program, const fs::path& source, const FlagList& flags);

// The importer's arguments for a model whose files have `bytes` in all. The user's `flags` come last.
Strings import_arguments(const fs::path& onnx_file, std::uint64_t bytes, const Strings& flags);

// The names of the files beside an ONNX model that hold its weights, if it keeps them apart.
Result<Strings> external_data_of(const fs::path& onnx_file);

} // namespace paceline
