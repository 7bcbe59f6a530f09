#pragma once

// Compiles and calls the many small modules of one search, within its deadline.

#include "stages/prepare/compile.hpp"
#include "stages/shared/case_run.hpp"
#include "tensor/deviation.hpp"

#include <atomic>

namespace paceline {

// One way to build and run a source.
struct Recipe {
  std::string title;
  Toolchain toolchain;
  Flags flags;
  DeviceSpec device;
  std::vector<Parameters> parameters;
  Strings modules;
};

Recipe recipe_of(const CaseRun& run, std::string title);
Recipe with_flags(Recipe recipe, const FlagList& more);

// A source with what it takes to call and to judge it.
struct Excerpt {
  std::shared_ptr<const TempFolder> folder;
  fs::path file;
  std::string function;
  std::size_t result_count = 0;
  std::vector<Value> inputs;
  std::vector<Value> expected; // for wrong values
  std::vector<double> limits;  // of the relative deviation from each
};

// Tensors stay on disk, since all the values of a model may not fit in memory.
struct Returned {
  std::shared_ptr<const TempFolder> folder;
  std::vector<Value> values; // `ignored` where there is no tensor
};

// The deviation is zero where either side has no tensor.
Result<std::vector<Deviation>> deviations_of(const std::vector<Value>& actual,
                                             const std::vector<Value>& right);
Result<Tensor> tensor_in(const Value& value);

// What goes wrong.
struct Symptom {
  enum class Kind : std::uint8_t { compile_failure, run_failure, wrong_values, nan, slow_kernel };

  Kind kind = Kind::wrong_values;
  std::string signature;
  std::optional<Duration> timeout; // past which a compile or a run counts as the one that hangs
};

// A piece that fails in some other way tells nothing.
enum class Sign : std::uint8_t { shows, absent, unknown };

constexpr auto enum_names(Sign /*tag*/) {
  return std::array{"it shows the fault", "it is right", "it fails in another way"};
}

class Workbench {
public:
  Workbench(Env& env, Clock::time_point deadline) : m_env(env), m_deadline(deadline) {}

  Env& env() const { return m_env; }
  Clock::time_point deadline() const { return m_deadline; }
  // Also true after an interrupt.
  bool is_out_of_time() const;
  std::uint64_t compiles() const { return m_compiles; }

  // All of these are safe to call from several threads.
  Result<std::shared_ptr<const TempFolder>> scratch() const;
  CompileRequest request_for(const Recipe& recipe, const fs::path& file, const FlagList& more = {}) const;
  // Runs the compiler for what it prints or dumps, and not for a module.
  Result<CompilerOutput> run_compiler(const CompileRequest& request);

  Result<Module> compile(const Recipe& recipe, const fs::path& file, std::optional<Duration> timeout = {});
  ModuleCall call_of(const Recipe& recipe, const Excerpt& excerpt, const fs::path& module) const;
  Result<Returned> call(const ModuleCall& what, const Toolchain& toolchain, const std::vector<bool>& wanted);
  Result<Returned> compile_and_call(const Recipe& recipe, const Excerpt& excerpt);

  Sign look_for(const Symptom& symptom, const Recipe& recipe, const Excerpt& excerpt);

private:
  Result<bool> shows(const Symptom& symptom, const Recipe& recipe, const Excerpt& excerpt);

  Env& m_env;
  Clock::time_point m_deadline;
  std::atomic<std::uint64_t> m_compiles = 0;
};

} // namespace paceline
