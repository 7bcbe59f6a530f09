#include "stages/execute/module_runner.hpp"

#include "base/enum.hpp"
#include "base/process/host.hpp"
#include "device/remote.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/sanitizer.hpp"
#include "iree/flags/runtime_flags.hpp"
#include "iree/sanitize.hpp"
#include "iree/tracy_capture.hpp"
#include "stages/shared/device_pool.hpp"
#include "trace/console_log.hpp"

namespace paceline {

namespace {

// A wheel's capture tool finds its libraries by where it lies, which it no longer can once it is copied.
// Returns what must go in front of it.
Result<Strings> put_bundled_libraries(Device& device, const fs::path& tool) {
  Strings folders;
  for (const fs::path& library : list_folder(tool.parent_path() / "../../iree_base_runtime.libs")) {
    if (const fs::path there = TRY(device.put(library)); there != library) {
      folders.push_back(there.parent_path().string());
    }
  }
  return folders.empty() ? Strings() : Strings{"env", "LD_LIBRARY_PATH=" + join(folders, ":")};
}

} // namespace

ModuleRunner::ModuleRunner(Env& env, CaseRun& trial, const Transport& transport, TempFolder folder)
  : m_env(&env),
    m_trial(&trial),
    m_device(open_device(transport, env.artifacts.mounted_folder())),
    m_folder(std::move(folder)) {}

Result<ModuleRunner> ModuleRunner::open(Env& env, CaseRun& trial) {
  trial.stage = Stage::run;
  ModuleRunner runner = TRY(open(env, trial, trial.module, trial.spec.device, trial.spec.flags));
  trial.result.setup.runtime_sha256 = TRY(env.cache.digest(runner.m_runtime.benchmark_module));
  return runner;
}

Result<ModuleRunner> ModuleRunner::open_unchecked(Env& env, CaseRun& trial) {
  trial.stage = Stage::run;
  const DeviceSpec& device = trial.spec.device;
  ModuleRunner runner(env, trial, device.transport, TRY(env.artifacts.scratch()));
  runner.m_runtime = TRY(env.devices->runtime_for(trial, device));
  runner.m_run_module =
    TRY(runner.probe(RuntimeTool::run_module, runner.m_runtime.run_module, device.transport));
  runner.m_run_module.user_flags = trial.spec.flags.run;
  TRY(runner.put_preloads());
  TRY(runner.put_call(trial.module, device.driver));
  return runner;
}

Result<ModuleRunner> ModuleRunner::open_traced(Env& env, CaseRun& trial, const ModuleRunner& plain,
                                               const Module& module) {
  const Runtime& runtime = plain.m_runtime;
  ModuleRunner runner(env, trial, trial.spec.device.transport, TRY(env.artifacts.scratch()));
  // It is not asked for its flags, because a Tracy build must not be run without its capture.
  runner.m_benchmark_module = plain.m_benchmark_module;
  runner.m_benchmark_module.program = TRY(runner.m_device->put(runtime.traced_benchmark_module));
  runner.m_batch_size = plain.m_batch_size;
  if (has_tracy(runtime.traced_benchmark_module)) {
    if (runtime.capture_tool.empty()) {
      return fail(ErrorKind::unavailable, "there is no iree-tracy-capture beside {} or on PATH",
                  display_path(runtime.traced_benchmark_module));
    }
    runner.m_capture_tool = TRY(runner.m_device->put(runtime.capture_tool));
    runner.m_launcher = TRY(put_bundled_libraries(*runner.m_device, runtime.capture_tool));
  }
  TRY(runner.put_call(module, trial.spec.device.driver));
  return runner;
}

Result<ModuleRunner> ModuleRunner::open_reference(Env& env, CaseRun& trial) {
  if (!trial.reference_module || !trial.spec.reference_build) {
    return fail(ErrorKind::error, "the case has no reference target");
  }
  const DeviceSpec& device = trial.spec.reference_build->device;
  Flags flags{.run = merge_flags(device.flags.run, trial.spec.model.flags.run)};
  // Flags from the command line are under test, but no module runs without its plugins.
  flags.run.append(plugin_flags_among(trial.spec.flags.run).only([&](const Flag& flag) {
    return !flags.run.contains(flag);
  }));
  return open(env, trial, *trial.reference_module, device, flags);
}

Result<ModuleRunner> ModuleRunner::open(Env& env, CaseRun& trial, const Module& module,
                                        const DeviceSpec& device, const Flags& flags) {
  const Runtime runtime = TRY(env.devices->runtime_for(trial, device));
  if (const auto& cores = device.transport.cores;
      Machine(device.transport).is_this_host() && !cores.empty() &&
      std::cmp_greater_equal(std::ranges::max(cores), online_cores())) {
    return fail(ErrorKind::unsupported,
                "the device {} asks for core {}, but this host has cores 0 to {}; correct its `cores`",
                device.name, std::ranges::max(cores), online_cores() - 1);
  }
  ModuleRunner runner(env, trial, device.transport, TRY(env.artifacts.scratch()));
  runner.m_runtime = runtime;
  runner.m_run_module = TRY(runner.probe(RuntimeTool::run_module, runtime.run_module, device.transport));
  runner.m_benchmark_module =
    TRY(runner.probe(RuntimeTool::benchmark_module, runtime.benchmark_module, device.transport));

  RunFlags sorted =
    TRY(sort_run_flags(with_pinned_workers(flags, driver_name(device), device.transport.cores),
                       runner.m_run_module.abilities, runner.m_benchmark_module.abilities));
  runner.m_run_module.user_flags = std::move(sorted.run_module);
  runner.m_benchmark_module.user_flags = std::move(sorted.benchmark_module);
  runner.m_batch_size = sorted.batch_size;

  TRY(runner.put_preloads());
  TRY(runner.put_call(module, device.driver));
  return runner;
}

Result<ModuleRunner::Tool> ModuleRunner::probe(RuntimeTool tool, const fs::path& program,
                                               const Transport& transport) {
  Tool probed{.program = TRY(m_device->put(program))};
  Strings key = transport.wrapper;
  append(key, transport.address);
  key.push_back(program.string());
  const std::scoped_lock lock(m_env->probed_mutex);
  if (!m_env->probed.contains(key)) {
    if (has_tracy(program)) {
      return bad_input("{} is built with Tracy, which slows it, so it cannot give a latency; use a plain "
                       "build, and name this one with --traced-runtime",
                       display_path(program));
    }
    const Job job{
      .argv = {probed.program, "--help"}, .limits = {m_env->settings.run_timeout}, .folder = m_folder.path()};
    const ProcessResult help = TRY(m_device->run(job));
    const ToolAbilities abilities = parse_help(help);
    if (!abilities.knows("function")) {
      const Error error =
        diagnose(help, ToolFamily::other,
                 transport.wrapper.empty() ? name_of(tool) : "the wrapper " + transport.wrapper.front());
      return m_trial->failed_process(m_device->shell_command(job), help,
                                     {ErrorKind::unavailable,
                                      "the runtime does not start on this device: " + error.message,
                                      error.signature});
    }
    m_env->probed[key] = abilities;
  }
  probed.abilities = m_env->probed[key];
  return probed;
}

// Through env, since the variable must not act on a wrapper.
Result<> ModuleRunner::put_preloads() {
  Strings libraries;
  for (const fs::path& library : m_env->settings.preloaded) {
    libraries.push_back(TRY(m_device->put(library)));
  }
  if (!libraries.empty()) {
    m_launcher = {"env", "LD_PRELOAD=" + join(libraries, ":")};
  }
  return {};
}

Result<std::string> ModuleRunner::put_value(Value value) {
  if (value.names_file()) {
    value.body = TRY(m_device->put(value.body));
  }
  return to_string(value);
}

Result<> ModuleRunner::put_call(const Module& module, const std::string& driver) {
  const Model& model = m_trial->spec.model;
  CallArguments call{.driver = driver, .function = m_trial->call.function};
  for (const std::string& file : model.modules) {
    call.modules.push_back(TRY(m_device->put(file)));
  }
  call.modules.push_back(TRY(m_device->put(module.file)));
  for (const Parameters& parameters : model.parameters) {
    call.parameters.push_back(parameters_argument(parameters.scope, TRY(m_device->put(parameters.location))));
  }
  for (const Value& input : m_trial->call.inputs) {
    call.inputs.push_back(TRY(put_value(input)));
  }
  m_call_flags = call_flags(call);
  return {};
}

Job ModuleRunner::job(RuntimeTool tool, const Strings& flags, Strings outputs) const {
  Job job{.argv = tool == RuntimeTool::run_module ? m_launcher : Strings(),
          .env = sanitizer_options(),
          .limits = m_env->settings.run_limits(),
          .folder = m_folder.path(),
          .outputs = std::move(outputs)};
  job.argv.push_back(this->tool(tool).program);
  append(job.argv, m_call_flags);
  append(job.argv, merge_flags(FlagList(flags), this->tool(tool).user_flags).words());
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
      m_trial->result.attempts += retries;
      m_trial->result.failed_attempts += retries;
      return process;
    }
    if (retries == k_most_retries) {
      return process;
    }
    m_trial->warn("it was run again, because the sanitizer itself failed: " + findings.front().what);
  }
}

Result<ProcessResult> ModuleRunner::run(RuntimeTool tool, const Job& job) {
  Job launched = job;
  if (!m_capture_tool.empty()) {
    launched.argv.insert(launched.argv.begin(), m_launcher.begin(), m_launcher.end());
  }
  for (const std::string& name : job.outputs) {
    remove_tree(output_on_host(name));
  }
  const std::string command = m_device->shell_command(launched);
  m_trial->log_command(command);
  ProcessResult process = TRY(run_until_sanitizer_works(launched));
  if (process.succeeded() && find_sanitizer_reports(process.err).empty()) { // UBSan exits 0
    return process;
  }
  process.err = without_console_zones(process.err);
  const auto of_capture = m_capture_tool.empty() ? std::nullopt : capture_failure(process);
  Error error = of_capture.value_or(diagnose(process, ToolFamily::runtime, name_of(tool)));
  if (error.kind == ErrorKind::timeout) {
    error.message += " with --run-timeout";
  }
  return m_trial->failed_process(command, process, std::move(error));
}

} // namespace paceline
