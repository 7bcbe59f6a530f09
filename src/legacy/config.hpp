#pragma once

// The benchmark configs of IREE's pipeline of 2024, with their references followed.

#include "plan/case.hpp"

namespace paceline {

inline constexpr const char* k_legacy_module_file = "module.vmfb";
// Placeholders in compile flags and in run flags.
inline constexpr const char* k_legacy_module_dir = "${MODULE_DIR}";
inline constexpr const char* k_legacy_gpu_id = "${GPU_ID}";

// A "generation config". Enums keep their spelling in the file, as in EXPORTED_TFLITE.
struct LegacyModule {
  std::string id;
  std::string name;
  std::string model_name;
  Strings model_tags;
  std::string source_type;
  std::string source_url;
  std::string function;
  Strings input_types;
  Strings parameters;
  std::string imported_name;
  std::string import_tool;
  Strings import_flags;
  Strings compile_tags;
  Strings compile_flags;
};

struct LegacyRun {
  std::string id;
  std::string name;
  LegacyModule module;
  std::string driver;
  std::string loader;
  Strings tags;
  Strings flags;
  std::vector<int> cores;
};

struct LegacyShard {
  std::uint64_t index = 0;
  std::vector<LegacyRun> runs;
};

struct LegacyDevice {
  std::string name;
  std::string platform;
  std::vector<LegacyShard> shards;
};

Result<std::vector<LegacyDevice>> read_execution_config(const fs::path& file);
Result<std::vector<LegacyModule>> read_compilation_config(const fs::path& file);

// Names below the artifacts folder.
std::string legacy_source_name(std::string_view model_name, std::string_view source_url);
std::string legacy_imported_name(std::string_view imported_name);
std::string legacy_module_folder(std::string_view module_name);

// "local-task" for LOCAL_TASK.
std::string legacy_spelling(std::string_view enum_name);
Strings with_placeholder(Strings flags, std::string_view placeholder, std::string_view value);

// A case that calls the run's compiled module on zeros. `artifacts` is a location.
Result<Case> case_of(const LegacyRun& run, const std::string& artifacts, std::string_view gpu_id);

} // namespace paceline
