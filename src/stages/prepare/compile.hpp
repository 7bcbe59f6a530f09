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

// Of a tool that was run for what it prints or dumps.
struct CompilerOutput {
  TempFolder folder; // where it ran, and wrote k_module_name
  Result<> outcome;
  std::string log;
};

// From the cache, if the module is there.
Result<Module> compile(const CompileRequest& request, Env& env, CaseLog& log);

// A file with MLIR that paceline has written itself.
Result<fs::path> stored_source(const std::string& text, Env& env);

// A module that came ready-made.
Result<Module> load_module(const fs::path& file, Store& store);

// Both go past the cache: one to see what a compile costs, the other for what its flags print or dump.
Result<Compilation> measure_compile(const CompileRequest& request, const ExclusiveLease& host, Env& env);
Result<CompilerOutput> run_compiler(const CompileRequest& request, Env& env);

} // namespace paceline
