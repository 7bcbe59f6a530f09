#pragma once

#include "iree/toolchain.hpp"
#include "plan/case.hpp"

namespace paceline {

struct ToolchainOptions {
  std::string iree;
  std::string compiler;
  std::string runtime;
  std::string traced_runtime;
  Strings find_links; // where else releases are, as pip takes them

  // `suite_spec` is what the suite asks for, if anything.
  std::string compiler_spec(const std::string& suite_spec) const;
  std::string runtime_spec(const std::string& suite_spec) const;
};

fs::path cache_folder(const std::string& option);
// A read-only cache is still read, and new entries go to the user's own cache.
Result<std::unique_ptr<Store>> open_cache(const std::string& option, Progress& progress);

struct Needs {
  bool compiler = false;
  bool runtime = false;
};

Needs needs_of(const std::vector<Case>& cases);

// Finds the compiler, the runtime or both, as `needs` says, and installs them if necessary.
Result<Toolchain> find_toolchain(const ToolchainOptions& options, const std::string& suite_spec, Needs needs,
                                 Store& cache, Progress& progress);

} // namespace paceline
