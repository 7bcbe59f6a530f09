#pragma once

#include "stages/shared/case_log.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// Counting a module's dispatches and copies adds a pass to its compile.
enum class Dispatches : std::uint8_t { counted, uncounted };

// Whose fault it is if the compiler cannot parse the source.
enum class BadSource : std::uint8_t { users_mistake, finding };

struct CompileRequest {
  std::optional<Compiler> compiler;
  fs::path source;
  FlagList flags;
  std::string label; // names the folder in which the recorded command works
  Dispatches dispatches = Dispatches::counted;
  BadSource bad_source = BadSource::users_mistake;
  Deadline deadline;
  std::optional<Duration> timeout; // in place of the usual one
  std::size_t log_limit = Command().capture_limit;
};

// The result of a compiler run that was made for what it prints or dumps.
struct CompilerOutput {
  TempFolder folder; // where it ran, and wrote k_module_name
  Result<> outcome;
  std::string log;
};

// Uses the cached module if there is one.
Result<Module> compile(const CompileRequest& request, Env& env, CaseLog& log);

// Stores MLIR that paceline has generated in the cache, and returns its file.
Result<fs::path> stored_source(const std::string& text, Env& env);

// A module that came ready-made.
Result<Module> load_module(const fs::path& file, Store& store);

// Both bypass the cache: one to measure what a compile costs, the other for what its flags print or dump.
Result<Compilation> measure_compile(const CompileRequest& request, const ExclusiveLease& host, Env& env);
Result<CompilerOutput> run_compiler(const CompileRequest& request, Env& env);

} // namespace paceline
