#include "stages/execute/module_runner.hpp"

#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/sanitizer.hpp"
#include "iree/benchmark_json.hpp"
#include "iree/sanitize.hpp"
#include "iree/tracy_capture.hpp"
#include "trace/console_log.hpp"

namespace paceline {
namespace {

// A wheel's capture tool finds its libraries relative to its own path, which fails once it is copied to a
// device. Returns the command prefix that sets LD_LIBRARY_PATH.
Result<Strings> put_bundled_libraries(Device& device, const fs::path& tool) {
  Strings folders;
  for (const fs::path& library : list_folder(tool.parent_path() / "../../iree_base_runtime.libs")) {
    if (const fs::path there = TRY(device.put(library)); there != library) {
      folders.push_back(there.parent_path().string());
    }
  }
  return folders.empty() ? Strings() : Strings{"env", "LD_LIBRARY_PATH=" + join(folders, ":")};
}

Result<> check_cores(const DeviceSpec& device) {
  for (const int core : device.transport.cores) {
    if (Machine(device.transport).is_this_host() && !is_online_core(core)) {
      return fail(ErrorKind::unsupported,
                  "the device {} asks for core {}, which this host lacks or has offline; correct its `cores`",
                  device.name, core);
    }
  }
  return {};
}

} // namespace

ModuleRunner::ModuleRunner(DeviceSpec spec, Runtime runtime, TempFolder folder, Env& env, CaseLog& log)
  : m_env(&env),
    m_log(&log),
    m_spec(std::move(spec)),
    m_runtime(std::move(runtime)),
    m_device(env.devices.open(m_spec.transport)),
    m_folder(std::move(folder)) {}

Result<ModuleRunner> ModuleRunner::create(const DeviceSpec& spec, const Runtime& runtime,
                                          Invocation invocation, Env& env, CaseLog& log) {
  TempFolder folder = TRY(env.artifacts.scratch());
  ModuleRunner runner(spec, runtime, std::move(folder), env, log);
  runner.m_on_device = TRY(placed(invocation, runner.putting()));
  runner.m_on_host = std::move(invocation);
  return runner;
}

Result<ModuleRunner> ModuleRunner::open(const ModuleCall& what, const Toolchain& toolchain, Env& env,
                                        CaseLog& log) {
  const Runtime runtime = TRY(env.devices.runtime_for(what.device, toolchain));
  TRY(check_cores(what.device));
  RuntimeAbilities abilities;
  abilities.run_module = TRY(env.devices.abilities_of(runtime.run_module, what.device.transport));
  abilities.benchmark_module = TRY(env.devices.abilities_of(runtime.benchmark_module, what.device.transport));
  ModuleRunner runner = TRY(create(what.device, runtime, TRY(invocation_of(what, abilities)), env, log));
  TRY(runner.put_run_module());
  runner.m_benchmark_module = TRY(runner.m_device->put(runtime.benchmark_module));
  runner.m_gpu = TRY(env.devices.facts_of(what.device, what.flags, toolchain)).gpu;
  runner.m_deadline = what.deadline;
  runner.m_demotes_f64 = what.call.demotes_f64;
  runner.m_has_native_profile = abilities.benchmark_module.has_native_profile();
  return runner;
}

Result<ModuleRunner> ModuleRunner::open_unchecked(const ModuleCall& what, const Toolchain& toolchain,
                                                  Env& env, CaseLog& log) {
  const Runtime runtime = TRY(env.devices.runtime_for(what.device, toolchain));
  TRY(env.devices.abilities_of(runtime.run_module, what.device.transport)); // checks that it starts there
  ModuleRunner runner = TRY(create(what.device, runtime, TRY(invocation_of(what)), env, log));
  runner.m_gpu = TRY(env.devices.facts_of(what.device, what.flags, toolchain)).gpu;
  TRY(runner.put_run_module());
  return runner;
}

// The traced tool is not asked for its flags, because a Tracy build must not be run without its capture.
Result<ModuleRunner> ModuleRunner::traced(const fs::path& module) const {
  Invocation invocation = m_on_host;
  if (!module.empty()) {
    invocation.modules.back() = module.string();
  }
  ModuleRunner runner = TRY(create(m_spec, m_runtime, std::move(invocation), *m_env, *m_log));
  runner.m_gpu = m_gpu;
  runner.m_benchmark_module = TRY(runner.m_device->put(m_runtime.traced_benchmark_module));
  if (has_tracy(m_runtime.traced_benchmark_module)) {
    if (m_runtime.capture_tool.empty()) {
      return fail(ErrorKind::unavailable, "there is no iree-tracy-capture beside {} or on PATH",
                  display_path(m_runtime.traced_benchmark_module));
    }
    runner.m_capture_tool = TRY(runner.m_device->put(m_runtime.capture_tool));
    runner.m_capture_launcher = TRY(put_bundled_libraries(*runner.m_device, m_runtime.capture_tool));
  }
  return runner;
}

PlaceFile ModuleRunner::putting() const {
  return [this](const FileUse& use) -> Result<std::string> {
    if (use.role == FileRole::flag) { // such as a plugin, which must already be on the device
      return use.file.string();
    }
    return m_device->put(use.file);
  };
}

// Libraries are preloaded through env, since the variable must not act on a wrapper.
Result<> ModuleRunner::put_run_module() {
  Strings libraries;
  for (const fs::path& library : m_env->settings.preloaded) {
    libraries.push_back(TRY(m_device->put(library)));
  }
  if (!libraries.empty()) {
    m_run_module = {"env", "LD_PRELOAD=" + join(libraries, ":")};
  }
  m_run_module.push_back(TRY(m_device->put(m_runtime.run_module)));
  return {};
}

Result<std::vector<Value>> ModuleRunner::put_expected(std::vector<Value> values) {
  return placed(std::move(values), FileRole::expected, putting());
}

Job ModuleRunner::job(RuntimeTool tool, const FlagList& flags, Strings outputs) const {
  Job job{.argv = tool == RuntimeTool::run_module ? m_run_module : Strings{m_benchmark_module},
          .env = sanitizer_options(),
          .limits = m_env->settings.run_limits().ending_by(m_deadline),
          .folder = m_folder.path(),
          .outputs = std::move(outputs)};
  append(job.argv, runtime_arguments(tool, m_on_device, flags));
  job.argv = with_modules_opened(std::move(job.argv));
  return job;
}

// Sanitizers crash now and then by themselves, as when the kernel lays out memory in a way that they cannot
// use.
Result<ProcessResult> ModuleRunner::run_until_sanitizer_works(const Job& job) {
  constexpr std::uint64_t k_most_retries = 2;
  for (std::uint64_t retries = 0;; ++retries) {
    ProcessResult process = TRY(m_device->run(job));
    const auto findings = find_sanitizer_reports(process.err);
    if (findings.empty() || findings.front().kind != SanitizerClass::setup) {
      m_log->retries += retries;
      return process;
    }
    if (retries == k_most_retries) {
      return process;
    }
    m_log->warn("it was run again, because the sanitizer itself failed: " + findings.front().what);
  }
}

// A whole report shows that every call returned.
bool ModuleRunner::hung_on_exit(const Job& job, const ProcessResult& process) const {
  if (process.ending != Ending::timed_out && !traced_program_timed_out(process)) {
    return false;
  }
  const bool writes_file = has(job.outputs, k_benchmark_report);
  const std::string report =
    writes_file ? read_file(output_on_host(k_benchmark_report)).value_or("") : process.out;
  // A sanitizer's finding is the worse news.
  return parse_repetitions(report).has_value() && find_sanitizer_reports(process.err).empty();
}

// A driver may crash instead of reporting that its GPU is busy. The tools open their devices in order, so
// adding a nonexistent one stops them after opening the GPU and before the model runs.
bool ModuleRunner::crashes_opening_gpu(Job job) {
  job.argv.emplace_back("--device=none-after-the-gpu");
  const Result<ProcessResult> process = m_device->run(job);
  return process && diagnose(*process, ToolFamily::runtime, "").kind == ErrorKind::crash;
}

Result<ProcessResult> ModuleRunner::run(RuntimeTool tool, const Job& job) {
  Job launched = job;
  launched.argv.insert(launched.argv.begin(), m_capture_launcher.begin(), m_capture_launcher.end());
  for (const std::string& name : job.outputs) {
    remove_tree(output_on_host(name));
  }
  const std::string command = m_device->shell_command(launched);
  m_log->note_command(command);
  const auto place = TRY(m_env->devices.take_place(m_spec, m_gpu, job.argv));
  ProcessResult process = TRY(run_until_sanitizer_works(launched));
  if (process.succeeded() && find_sanitizer_reports(process.err).empty()) { // UBSan exits 0
    return process;
  }
  process.err = without_console_zones(process.err);
  if (hung_on_exit(job, process)) {
    const std::string message = fmt::format("{} wrote its results but did not exit\nit was stopped; if it is "
                                            "only slow to shut down, raise --run-timeout",
                                            name_of(tool));
    return with_output({ErrorKind::timeout, message, k_hang_on_exit}, command, process);
  }
  const auto of_capture = m_capture_tool.empty() ? std::nullopt : capture_failure(process);
  Error error = of_capture.value_or(diagnose(process, ToolFamily::runtime, name_of(tool)));
  if (error.kind == ErrorKind::crash && !m_gpu.empty() && m_capture_tool.empty() &&
      crashes_opening_gpu(job)) {
    error.kind = ErrorKind::unavailable;
    error.message =
      fmt::format("{}\nit crashes while it opens the GPU, before the model runs; the GPU may be "
                  "busy or broken",
                  first_line(error.message));
  }
  if (m_demotes_f64 && contains(error.message, "type mismatch")) {
    error.message = fmt::format("{}\n{}", first_line(error.message), advice_on_f64());
  }
  if (error.kind == ErrorKind::timeout) {
    error.message += " with --run-timeout";
  }
  return with_output(std::move(error), command, process);
}

} // namespace paceline
