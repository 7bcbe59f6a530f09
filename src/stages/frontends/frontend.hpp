#pragma once

// A frontend is a kind of source that needs importing, with the runtime that gives its reference outputs.

#include "base/embedded.hpp"
#include "diagnose/diagnose.hpp"
#include "stages/shared/env.hpp"

namespace paceline {

// What an importer is told, in order to write k_source_name into its working folder.
struct ImportPlan {
  Strings arguments;
  Parameters weights; // where they go in that folder, if they are moved out of the MLIR
  bool moves_weights = false;
};

// A Python program that takes an ImportPlan's arguments.
struct Importer {
  std::string identity; // a hash of all that can change its output
  std::string interpreter;
  Strings packages; // from PyPI, for its venv
  Environment env;
  Strings program; // the interpreter's arguments that start it
};

struct Frontend {
  std::string_view ending;     // of its sources
  std::string_view stock_tool; // what people run to import one
  std::span<const Marker> markers;

  // The names of the files beside a source that belong to it.
  Result<Strings> (&companions_of)(const fs::path& source);
  // For a source whose files have `bytes` in all. The user's `flags` come last.
  ImportPlan (&plan_import)(const fs::path& source, std::uint64_t bytes, const Strings& flags);
  Result<Importer> (&find_importer)(const ImportPlan& plan, const Toolchain& toolchain, Env& env);

  std::string_view runtime;         // as --reference names it
  std::string_view runtime_title;   // as people do
  std::string_view runtime_package; // on PyPI
  std::string_view layers_package;  // with which its script also knows the tasks `layers` and `values`
  // The build makes NAME_script() of each NAME.py in this folder. run_onnxruntime.py shows how it is called.
  std::span<const EmbeddedFile> (&runtime_script)();
};

// Null for MLIR, for a module, and for an ending or a runtime that is not known.
const Frontend* frontend_for(std::string_view location);
const Frontend* frontend_with_runtime(std::string_view name);

// Of every kind of file that can be a model's source.
Strings model_endings();
Strings reference_runtimes();

// The frontend whose runtime the model's reference names. Fails if there is no such runtime.
Result<const Frontend*> reference_frontend(const Reference& reference);
// Fails unless that runtime can read `source`.
Result<> check_reads(const Frontend& frontend, std::string_view source);

// The names come from the source's bytes, so one that could mean anything but a file beside it is refused.
Result<Strings> companion_names(const Frontend& frontend, const fs::path& source);
// A source and its companions.
Result<std::vector<fs::path>> files_of_source(const Frontend& frontend, const fs::path& source);
Result<std::string> digest_of_files(Store& store, const std::vector<fs::path>& files);

} // namespace paceline
