#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

enum class RuntimeTool : std::uint8_t { run_module, benchmark_module };

constexpr auto enum_names(RuntimeTool /*tag*/) {
  return std::array{"iree-run-module", "iree-benchmark-module"};
}

// Calls a trial's function on a device, with the runtime's tools.
class ModuleRunner {
public:
  // Puts the tools and files on the device, and checks the flags against what the tools know.
  static Result<ModuleRunner> open(Env& env, CaseRun& trial);
  // The same call, for the module of the reference target.
  static Result<ModuleRunner> open_reference(Env& env, CaseRun& trial);

  // For iree-run-module alone, with the flags as they are given: the tool is the judge of them.
  static Result<ModuleRunner> open_unchecked(Env& env, CaseRun& trial);
  // The same call and flags as `plain`, with the traced benchmark tool alone.
  static Result<ModuleRunner> open_traced(Env& env, CaseRun& trial, const ModuleRunner& plain,
                                          const Module& module);

  // A job that calls the function. The user's flags come last, and replace any of `flags`.
  Job job(RuntimeTool tool, const Strings& flags, Strings outputs = {}) const;

  // Fails with a diagnosis unless the tool succeeds. Outputs of earlier jobs are gone.
  Result<ProcessResult> run(RuntimeTool tool, const Job& job);

  // As the device's tools must be given it.
  Result<std::string> put_value(Value value);

  // Where a job writes an output, and where that is found afterwards.
  std::string output_on_device(std::string_view name) const { return m_device->output_path(name); }
  fs::path output_on_host(std::string_view name) const { return m_folder / name; }

  const ToolAbilities& abilities(RuntimeTool tool) const { return this->tool(tool).abilities; }
  bool is_remote() const { return !Machine(m_trial->spec.device.transport).is_this_host(); }
  const Runtime& runtime() const { return m_runtime; }
  // On the device. Empty unless the benchmark tool is built with Tracy.
  const std::string& capture_tool() const { return m_capture_tool; }
  // How many times one call repeats its work.
  std::uint64_t batch_size() const { return m_batch_size; }

private:
  struct Tool {
    std::string program; // on the device
    ToolAbilities abilities;
    FlagList user_flags;
  };

  ModuleRunner(Env& env, CaseRun& trial, const Transport& transport, TempFolder folder);
  static Result<ModuleRunner> open(Env& env, CaseRun& trial, const Module& module, const DeviceSpec& device,
                                   const Flags& flags);

  Result<Tool> probe(RuntimeTool tool, const fs::path& program, const Transport& transport);
  Result<> put_preloads();
  Result<> put_call(const Module& module, const std::string& driver);
  Result<ProcessResult> run_until_sanitizer_works(const Job& job);
  const Tool& tool(RuntimeTool which) const {
    return which == RuntimeTool::run_module ? m_run_module : m_benchmark_module;
  }

  Env* m_env;
  CaseRun* m_trial;
  std::unique_ptr<Device> m_device;
  TempFolder m_folder;
  Runtime m_runtime;
  std::string m_capture_tool;
  Tool m_run_module;
  Tool m_benchmark_module;
  Strings m_launcher; // what goes in front of iree-run-module, or of a capture
  Strings m_call_flags;
  std::uint64_t m_batch_size = 1;
};

} // namespace paceline
