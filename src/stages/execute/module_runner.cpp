#include "stages/execute/module_runner.hpp"

#include "base/enum.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/sanitizer.hpp"
#include "iree/sanitize.hpp"
#include "iree/tracy_capture.hpp"
#include "stages/execute/run_flags.hpp"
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

Runner::Runner(Context& context, Trial& trial, const Access& access, TempFolder folder)
  : m_context(&context),
    m_trial(&trial),
    m_device(open_device(access, context.artifacts.mounted_folder())),
    m_folder(std::move(folder)) {}

Result<Runner> Runner::open(Context& context, Trial& trial) {
  trial.stage = Stage::run;
  Runner runner = TRY(open(context, trial, trial.module, trial.spec.device, trial.spec.flags));
  trial.result.setup.runtime_sha256 = TRY(context.cache.digest(runner.m_runtime.benchmark_module));
  return runner;
}

Result<Runner> Runner::open_unchecked(Context& context, Trial& trial) {
  trial.stage = Stage::run;
  const DeviceSpec& device = trial.spec.device;
  Runner runner(context, trial, device.access, TRY(context.artifacts.scratch()));
  runner.m_runtime = TRY(context.devices->runtime_for(trial, device));
  runner.m_run_module =
    TRY(runner.probe(RuntimeTool::run_module, runner.m_runtime.run_module, device.access));
  runner.m_run_module.user_flags = trial.spec.flags.run;
  TRY(runner.put_preloads());
  TRY(runner.put_call(trial.module, device.driver));
  return runner;
}

Result<Runner> Runner::open_traced(Context& context, Trial& trial, const Runner& plain,
                                   const Module& module) {
  const Runtime& runtime = plain.m_runtime;
  Runner runner(context, trial, trial.spec.device.access, TRY(context.artifacts.scratch()));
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

Result<Runner> Runner::open_reference(Context& context, Trial& trial) {
  if (!trial.reference_module || !trial.spec.reference_build) {
    return fail(ErrorKind::error, "the case has no reference target");
  }
  const DeviceSpec& device = trial.spec.reference_build->device;
  Flags flags{.run = merge_flags(device.flags.run, trial.spec.model.flags.run)};
  // Flags from the command line are under test, but no module runs without its plugins.
  std::ranges::copy_if(trial.spec.flags.run, std::back_inserter(flags.run), [&](const std::string& flag) {
    return flag_name(flag) == "executable_plugin" && !has(flags.run, flag);
  });
  return open(context, trial, *trial.reference_module, device, flags);
}

Result<Runner> Runner::open(Context& context, Trial& trial, const Module& module, const DeviceSpec& device,
                            const Flags& flags) {
  const Runtime runtime = TRY(context.devices->runtime_for(trial, device));
  if (const auto& cores = device.access.cores;
      device.access.ssh.empty() && !cores.empty() &&
      std::cmp_greater_equal(std::ranges::max(cores), online_cores())) {
    return fail(ErrorKind::unsupported,
                "the device {} asks for core {}, but this host has cores 0 to {}; correct its `cores`",
                device.name, std::ranges::max(cores), online_cores() - 1);
  }
  Runner runner(context, trial, device.access, TRY(context.artifacts.scratch()));
  runner.m_runtime = runtime;
  runner.m_run_module = TRY(runner.probe(RuntimeTool::run_module, runtime.run_module, device.access));
  runner.m_benchmark_module =
    TRY(runner.probe(RuntimeTool::benchmark_module, runtime.benchmark_module, device.access));

  RunFlags sorted =
    TRY(sort_run_flags(flags, device, runner.m_run_module.abilities, runner.m_benchmark_module.abilities));
  runner.m_run_module.user_flags = std::move(sorted.run_module);
  runner.m_benchmark_module.user_flags = std::move(sorted.benchmark_module);
  runner.m_batch_size = sorted.batch_size;

  TRY(runner.put_preloads());
  TRY(runner.put_call(module, device.driver));
  return runner;
}

Result<Runner::Tool> Runner::probe(RuntimeTool tool, const fs::path& program, const Access& access) {
  Tool probed{.program = TRY(m_device->put(program))};
  Strings key = access.wrapper;
  append(key, access.ssh);
  key.push_back(program.string());
  const std::scoped_lock lock(m_context->probed_mutex);
  if (!m_context->probed.contains(key)) {
    if (has_tracy(program)) {
      return bad_input("{} is built with Tracy, which slows it, so it cannot give a latency; use a plain "
                       "build, and name this one with --traced-runtime",
                       display_path(program));
    }
    const Job job{.argv = {probed.program, "--help"},
                  .limits = {m_context->settings.run_timeout},
                  .folder = m_folder.path()};
    const Finished help = TRY(m_device->run(job));
    const ToolAbilities abilities = parse_help(help);
    if (!abilities.knows("function")) {
      const Error error =
        diagnose(help, ToolFamily::other,
                 access.wrapper.empty() ? name_of(tool) : "the wrapper " + access.wrapper.front());
      return m_trial->failed_process(m_device->shell_command(job), help,
                                     {ErrorKind::unavailable,
                                      "the runtime does not start on this device: " + error.message,
                                      error.signature});
    }
    m_context->probed[key] = abilities;
  }
  probed.abilities = m_context->probed[key];
  return probed;
}

// Through env, since the variable must not act on a wrapper.
Result<> Runner::put_preloads() {
  Strings libraries;
  for (const fs::path& library : m_context->settings.preloaded) {
    libraries.push_back(TRY(m_device->put(library)));
  }
  if (!libraries.empty()) {
    m_launcher = {"env", "LD_PRELOAD=" + join(libraries, ":")};
  }
  return {};
}

Result<std::string> Runner::put_value(Value value) {
  if (value.names_file()) {
    value.body = TRY(m_device->put(value.body));
  }
  return to_string(value);
}

Result<> Runner::put_call(const Module& module, const std::string& driver) {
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

Job Runner::job(RuntimeTool tool, const Strings& flags, Strings outputs) const {
  Job job{.argv = tool == RuntimeTool::run_module ? m_launcher : Strings(),
          .env = sanitizer_options(),
          .limits = m_context->settings.run_limits(),
          .folder = m_folder.path(),
          .outputs = std::move(outputs)};
  job.argv.push_back(this->tool(tool).program);
  append(job.argv, m_call_flags);
  append(job.argv, merge_flags(flags, this->tool(tool).user_flags));
  return job;
}

// Sanitizers crash now and then by themselves, as when the kernel lays out memory in a way that they cannot
// use.
Result<Finished> Runner::run_until_sanitizer_works(const Job& job) {
  constexpr std::uint64_t k_most_retries = 2;
  for (std::uint64_t retries = 0;; ++retries) {
    Finished process = TRY(m_device->run(job));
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

Result<Finished> Runner::run(RuntimeTool tool, const Job& job) {
  Job launched = job;
  if (!m_capture_tool.empty()) {
    launched.argv.insert(launched.argv.begin(), m_launcher.begin(), m_launcher.end());
  }
  for (const std::string& name : job.outputs) {
    remove_tree(output_on_host(name));
  }
  const std::string command = m_device->shell_command(launched);
  m_trial->log_command(command);
  Finished process = TRY(run_until_sanitizer_works(launched));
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
