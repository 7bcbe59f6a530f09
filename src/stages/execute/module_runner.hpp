#pragma once

#include "stages/shared/case_log.hpp"
#include "stages/shared/env.hpp"
#include "stages/shared/products.hpp"

namespace paceline {

// The signature of a benchmark process that ran out of time after its last call had returned.
inline constexpr const char* k_hang_on_exit = "timeout on exit";

// Calls one function of one module on a device, with the runtime's tools.
class ModuleRunner {
public:
  // Puts the tools and files on the device, and checks the flags against what the tools know.
  static Result<ModuleRunner> open(const ModuleCall& what, const Toolchain& toolchain, Env& env,
                                   CaseLog& log);
  // For iree-run-module only. The flags are passed on unchecked, for the tool itself to accept or refuse.
  static Result<ModuleRunner> open_unchecked(const ModuleCall& what, const Toolchain& toolchain, Env& env,
                                             CaseLog& log);
  // The same call and flags, with the traced benchmark tool alone. `module` may replace the main one.
  Result<ModuleRunner> traced(const fs::path& module = {}) const;

  // A job that calls the function. The user's flags come last, and replace any of `flags`.
  Job job(RuntimeTool tool, const FlagList& flags, Strings outputs = {}) const;

  // Fails with a diagnosis unless the tool succeeds. Outputs of earlier jobs are gone.
  Result<ProcessResult> run(RuntimeTool tool, const Job& job);

  // Puts the files of expected values on the device, and returns the values with their paths there.
  Result<std::vector<Value>> put_expected(std::vector<Value> values);

  // Where a job writes an output, and where that is found afterwards.
  std::string output_on_device(std::string_view name) const { return m_device->output_path(name); }
  fs::path output_on_host(std::string_view name) const { return m_folder / name; }

  Env& env() const { return *m_env; }
  CaseLog& log() const { return *m_log; }
  const DeviceSpec& device() const { return m_spec; }
  Machine machine() const { return Machine(m_spec.transport); }
  const Deadline& deadline() const { return m_deadline; }
  const Runtime& runtime() const { return m_runtime; }
  bool has_native_profile() const { return m_has_native_profile; }
  // On the device. Empty unless the benchmark tool is built with Tracy.
  const std::string& capture_tool() const { return m_capture_tool; }
  // How many times one call repeats its work.
  std::uint64_t batch_size() const { return m_on_host.flags.batch_size; }

private:
  ModuleRunner(DeviceSpec spec, Runtime runtime, TempFolder folder, Env& env, CaseLog& log);
  static Result<ModuleRunner> create(const DeviceSpec& spec, const Runtime& runtime, Invocation invocation,
                                     Env& env, CaseLog& log);

  PlaceFile putting() const;
  Result<> put_run_module();
  bool crashes_opening_gpu(Job job);
  Result<ProcessResult> run_until_sanitizer_works(const Job& job);
  bool hung_on_exit(const Job& job, const ProcessResult& process) const;

  Env* m_env;
  CaseLog* m_log;
  DeviceSpec m_spec;
  Runtime m_runtime;
  std::unique_ptr<Device> m_device;
  std::string m_gpu; // as in DeviceFacts
  TempFolder m_folder;
  Invocation m_on_host;
  Invocation m_on_device;
  bool m_has_native_profile = false;
  bool m_demotes_f64 = false;
  Deadline m_deadline;

  // These are on the device.
  Strings m_run_module; // with its launcher prefix, if any
  std::string m_benchmark_module;
  std::string m_capture_tool;
  Strings m_capture_launcher;
};

} // namespace paceline
