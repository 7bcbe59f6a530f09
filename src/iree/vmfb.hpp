#pragma once

#include "base/files.hpp"

#include <map>

namespace paceline {

struct ExportedFunction {
  std::string name;
  std::size_t argument_count = 0;
  std::size_t result_count = 0;
  std::string declaration; // with tensor types; modules imported from torch or ONNX have none
  std::string module_name;
  // In the VM's calling convention: r for a reference, such as a tensor, and i, I, f or F for a number.
  std::string argument_letters;
  std::string result_letters;
  bool is_asynchronous = false;
  bool is_dispatch_benchmark = false; // its only argument is the number of dispatches
};

struct ModuleContents {
  std::vector<ExportedFunction> functions;    // those that a user would call
  std::map<std::string, std::uint64_t> parts; // bytes of "program", "kernels" and "constants"
  bool has_assertions = false;                // of the check dialect, which only iree-check-module runs
};

// Reads only the headers and the VM program, so the size of the weights does not matter.
Result<ModuleContents> inspect_module(const fs::path& file);

// `program` is the size-prefixed FlatBuffer that the archive calls module.fb.
std::vector<ExportedFunction> exported_functions(std::string_view program);

} // namespace paceline
