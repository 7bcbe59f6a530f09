#pragma once

#include "base/suspension.hpp"
#include "record/record.hpp"
#include "stages/shared/case_log.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// What a run of one case starts from.
struct CaseStart {
  Case spec;
  Toolchain toolchain;
  std::optional<CaseResult> built;    // for a case of a bundle: what came of compiling it
  std::string label;                  // tells it from other runs of the same case, as "base" does
  Deadline deadline;                  // for its compiles and calls
  bool seeks_compile_failure = false; // so it is compiled even if it could not be called
};

// Where a case really ran.
struct Placement {
  DeviceIdentity device;
  std::string machine;          // its label
  std::string gpu_architecture; // if the driver tells it
};

// One case on one toolchain, on its way through the stages. Stages take and return values. The caller runs
// each through step(), stores what it returns here, and finally asks for result().
class CaseRun {
public:
  CaseRun(Env& env, CaseStart start);

  Env& env() const { return *m_env; }
  const std::string& id() const { return m_id; }
  const Case& spec() const { return m_start.spec; }
  const Toolchain& toolchain() const { return m_start.toolchain; }
  const std::string& label() const { return m_start.label; }

  // Replaces the compile flags with respelled or completed ones. Call it before anything is compiled.
  void use_compile_flags(FlagList own, FlagList of_reference);

  const Deadline& deadline() const { return m_start.deadline; }
  void set_deadline(const Deadline& deadline) { m_start.deadline = deadline; }
  bool seeks_compile_failure() const { return m_start.seeks_compile_failure || spec().xfail; }

  // Neither skipped nor failed so far.
  bool is_alive() const { return std::holds_alternative<CasePassed>(m_status); }
  const CaseFailed* failed() const { return std::get_if<CaseFailed>(&m_status); }
  bool was_interrupted() const { return m_was_interrupted; }

  // Calls `work`, which returns a Result, unless the case has ended. An error ends the case, with a failure
  // in `stage`, and is then passed on only so that the caller stops.
  template <typename Work>
  std::invoke_result_t<const Work&> step(Stage stage, const Work& work) {
    if (!is_alive()) {
      return fail(ErrorKind::error, "{} has ended already", m_id);
    }
    const auto started = waking_time();
    auto done = [&]() -> std::invoke_result_t<const Work&> {
      try {
        return work();
      } catch (const std::bad_alloc&) {
        return out_of_memory();
      }
    }();
    m_elapsed += waking_time() - started;
    if (!done) {
      end_with(stage, done.error());
    }
    return done;
  }

  // Ends the case with `error`, unless it has ended already.
  Failed fail_in(Stage stage, Error error);

  // If this run's compiler could not parse a source that `other` compiled, that is no longer the user's
  // mistake.
  void blame_compiler_if_parsed_by(const CaseRun& other, std::string_view name);

  bool could_not_parse() const { return m_parse_error.has_value(); }

  // Starts over as the case's fallback, under the same id. False if it has none.
  bool fall_back(const std::string& why);
  bool is_on_fallback() const { return m_id != spec().id(); }

  // For a case from a bundle, this is what the compiler reported when the bundle was built.
  std::optional<Compilation> compilation() const;
  ModuleCall module_call() const {
    return {spec().device, spec().flags, prepared.module.file, prepared.call, deadline()};
  }
  std::string trace_name() const {
    return "traces/" + log.file_stem;
  } // below the output folder, without an ending

  Setup setup() const;
  CaseResult result() const;

  CaseLog log;
  std::optional<Placement> placement;
  PreparedCase prepared;
  Runtime runtime; // the one that its device uses
  std::string runtime_sha256;
  Checked checked;
  Measured measured;

private:
  static Failed out_of_memory();
  Verification verification() const;
  // Also takes secrets out of `error`, since the caller may quote it.
  void end_with(Stage stage, Error& error);

  Env* m_env;
  CaseStart m_start;
  std::string m_id;
  CaseStatus m_status;
  bool m_was_interrupted = false;
  std::optional<std::string> m_parse_error;
  Seconds m_elapsed{};
};

std::vector<CaseRun> start_runs(std::vector<CaseStart> starts, Env& env);

ToolchainRecord toolchain_record_of(const Toolchain& toolchain);

} // namespace paceline
