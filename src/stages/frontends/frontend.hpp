#pragma once

// A frontend is a kind of source that needs importing, with the runtime that gives its reference outputs.
// Both are scripts in scripts/, where protocol.py says how they are called.

#include "diagnose/diagnose.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

struct Packages {
  std::string_view requirements; // for pip, with blanks between them
  std::string_view size;         // once they are installed
};

struct ReferenceRuntime {
  std::string_view name;  // as --reference has it
  std::string_view title; // as messages show it
  std::string_view script;
  Packages packages;
  Packages layer_packages; // what the script's `layers` task needs; empty if it has no such task

  bool shows_layers() const { return !layer_packages.requirements.empty(); }
};

struct ImportRequest {
  fs::path source;
  std::uint64_t bytes = 0;             // of all its files
  Strings flags;                       // the user's
  std::vector<TensorType> input_types; // only for a checkpoint
};

// What an importer is told, and what it then writes into its working folder.
struct ImportPlan {
  Strings options; // after the source
  std::string output = k_source_name;
  Parameters weights; // where they go, if they are moved out of the MLIR
  bool moves_weights = false;
};

// What an import takes from IREE's own wheels.
enum class WheelUse : std::uint8_t { none, compiler, compiler_and_runtime_for_weights };

struct Frontend {
  std::string_view pattern;    // for the name of a source, in lower case
  std::string_view stock_tool; // that takes the same arguments as the script; empty if there is none
  std::string_view script;
  Packages packages;
  WheelUse wheels = WheelUse::none;
  bool is_pickle = false; // so loading it may run code
  // Weights without a program. It is exported for the inputs of the case; see checkpoint.hpp.
  bool is_checkpoint = false;

  // The names of the files beside a source that belong to it.
  Result<Strings> (&companions_of)(const fs::path& source);
  ImportPlan (&plan_import)(const ImportRequest& request);
  const ReferenceRuntime& runtime;
};

// As MLIR text, weights take twice their size, and the compiler several times that.
inline constexpr std::uint64_t k_most_inline_weights = 200'000'000;

// Null for MLIR, for a module, for a whole repository, and for a name that is not known.
const Frontend* frontend_for(std::string_view location);
const ReferenceRuntime* runtime_named(std::string_view name);

// The file endings that a model's source can have.
Strings model_endings();
bool is_model(std::string_view location);
Strings reference_runtimes();

// Fails unless the runtime that `reference` names is known, and may be able to read `source`.
Result<> check_reads(const Reference& reference, std::string_view source);

// The patterns in a script's output that tell why it failed.
std::span<const Marker> script_markers();

// The names are read from the untrusted source, so any that could lead outside its folder is refused.
Result<Strings> companion_names(const Frontend& frontend, const fs::path& source);
// A source and its companions.
Result<std::vector<fs::path>> files_of_source(const Frontend& frontend, const fs::path& source);
Result<std::string> digest_of_files(Store& store, const std::vector<fs::path>& files);

} // namespace paceline
