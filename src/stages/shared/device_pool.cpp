#include "stages/shared/device_pool.hpp"

#include "base/file_lock.hpp"
#include "base/hash.hpp"
#include "base/process/architecture.hpp"
#include "base/process/host.hpp"
#include "device/remote.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/device_list.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/releases.hpp"
#include "plan/selection.hpp"

namespace paceline {
namespace {

Result<> check_not_for_this_host(const Case& spec) {
  const bool is_foreign = has_foreign_cpu(spec.device);
  const auto for_host = flag_meaning_host(spec.flags.compile);
  if (is_foreign && for_host && spec.target != k_prebuilt) {
    return bad_input("the target {} has {}, which means this machine and not the device {}; give it a target "
                     "that names the device's CPU, as in "
                     "--iree-llvmcpu-target-cpu=x86-64-v3",
                     spec.target, for_host->text(), spec.device.name);
  }
  return {};
}

// Past the wrapper, which may run nothing but IREE's tools.
Result<ProcessResult> run_on_machine(const DeviceSpec& device, const Strings& argv, bool is_cleanup = false) {
  return open_device(past_wrapper(device.transport), {})
    ->run({.argv = argv, .limits = {10min}, .is_cleanup = is_cleanup});
}

Result<DeviceIdentity> make_ready(const DeviceSpec& device) {
  if (!device.before.empty()) {
    if (const ProcessResult process =
          TRY(at("`before` of the device " + device.name, run_on_machine(device, device.before)));
        !process.succeeded()) {
      return fail(ErrorKind::unavailable, "`before` failed on the device {}: {}", device.name,
                  diagnose(process, ToolFamily::other, device.before.front()).message);
    }
  }
  DeviceIdentity machine = TRY(describe_machine(*open_device(past_wrapper(device.transport), {})));
  if (!device.arch.empty() && device.arch != machine.arch) {
    machine.name = fmt::format("{} emulated on {}", device.arch, machine.cpu);
    machine.arch = device.arch;
  }
  return machine;
}

} // namespace

DevicePool::~DevicePool() {
  for (const Visit& one : m_visits) {
    if (!one.device.after.empty()) {
      const auto process = run_on_machine(one.device, one.device.after, true);
      if (!process || !process->succeeded()) {
        m_env.progress.warn(
          fmt::format("`after` failed on the device {}: {}", one.device.name,
                      process ? diagnose(*process, ToolFamily::other, one.device.after.front()).message
                              : process.error().message));
      }
    }
  }
}

DevicePool::Visit& DevicePool::visit(const DeviceSpec& device) {
  const auto key_of = [](const DeviceSpec& one) {
    return std::tie(one.name, one.driver, one.transport, one.arch, one.before, one.after);
  };
  const std::scoped_lock lock(m_mutex);
  const auto known =
    std::ranges::find_if(m_visits, [&](const Visit& one) { return key_of(one.device) == key_of(device); });
  if (known != m_visits.end()) {
    return *known;
  }
  m_visits.emplace_back().device = device;
  return m_visits.back();
}

Result<DeviceIdentity> DevicePool::machine_of(const DeviceSpec& device) {
  Visit& one = visit(device);
  const std::scoped_lock lock(one.mutex);
  if (!one.machine) {
    one.machine = make_ready(device);
  }
  return *one.machine;
}

Result<Runtime> DevicePool::runtime_for(const CaseRun& trial, const DeviceSpec& device) {
  if (device.runtime.empty() && !trial.toolchain.runtime) {
    return fail(ErrorKind::unavailable, "there is no runtime for the device {}; add --runtime", device.name);
  }
  const std::string arch = TRY(machine_of(device)).arch;
  Runtime runtime = trial.toolchain.runtime.value_or(Runtime());
  std::string spec = device.runtime;
  if (!arch.empty() && arch != host_architecture() && (spec.empty() || is_release(spec))) {
    const std::string release = spec.empty() ? runtime.version.number : spec;
    if (!is_release(release)) {
      return bad_input("the device {} is {}, and the runtime is no release; give the device a `runtime` that "
                       "is built for it",
                       device.name, arch);
    }
    spec = TRY(install_release(Package::runtime, release, m_env.cache, m_env.progress, arch)).string();
  }
  if (!spec.empty()) {
    runtime = TRY(find_runtime(spec, m_env.cache, m_env.progress));
  }
  if (!device.traced_runtime.empty()) {
    TRY(use_traced_tools(runtime, device.traced_runtime));
  }
  return runtime;
}

Result<DevicePool::Facts> DevicePool::ask_driver(const DeviceSpec& device, const Runtime& runtime,
                                                 DeviceIdentity machine) const {
  Facts facts{std::move(machine)};
  // A program that is built with Tracy must not be run like this. The runner will refuse it.
  if (is_cpu(device) || device.driver.empty() || has_tracy(runtime.run_module)) {
    return facts;
  }
  const auto way = open_device(device.transport, m_env.artifacts.mounted_folder());
  const ProcessResult dump = TRY(way->run(
    {.argv = {TRY(way->put(runtime.run_module)), fmt::format("--dump_devices={}", driver_name(device))},
     .limits = m_env.settings.run_limits()}));
  const auto listed = device_meant_by(device.driver, parse_device_dump(printable(dump.out)));
  facts.identity.name = listed ? listed->name : "";
  if (listed && !listed->driver_version.empty()) {
    facts.identity.driver_version = listed->driver_version;
  }
  // A driver may hide a device that still works when it is named.
  if (!listed && (!dump.succeeded() || !contains(device.driver, "://"))) {
    const std::string message = dump.succeeded()
                                  ? "its driver lists no device"
                                  : diagnose(dump, ToolFamily::runtime, "iree-run-module").message;
    facts.absence = Error{ErrorKind::unsupported, std::string(first_line(message))};
  }
  return facts;
}

Result<DevicePool::Facts> DevicePool::facts_of(const CaseRun& trial) {
  const DeviceSpec& device = trial.spec.device;
  const Runtime runtime = TRY(runtime_for(trial, device));
  DeviceIdentity machine = TRY(machine_of(device));
  Visit& one = visit(device);
  const std::scoped_lock lock(one.mutex);
  if (!one.by_runtime.contains(runtime.run_module)) {
    one.by_runtime.emplace(runtime.run_module, ask_driver(device, runtime, std::move(machine)));
  }
  return one.by_runtime.at(runtime.run_module);
}

Result<> check_device(Env& env, CaseRun& trial) {
  trial.stage = Stage::compile;
  TRY(check_not_for_this_host(trial.spec));
  trial.stage = Stage::run;
  const DevicePool::Facts facts = TRY(env.devices->facts_of(trial));
  const DeviceSpec& device = trial.spec.device;
  const DeviceIdentity& identity = trial.result.device.emplace(facts.identity);
  trial.result.machine = env.settings.machine;
  if (!env.settings.machine_is_given && !identity.name.empty() &&
      (identity.name != identity.cpu || !Machine(device.transport).is_this_host())) {
    trial.result.machine =
      is_cpu(device) ? fmt::format("{}, {}", identity.name, count_of(identity.cores, "core")) : identity.name;
  }
  // Not every driver can list its devices, so without `expect` or `fallback` the run itself has the last
  // word.
  std::optional<Error> problem = trial.spec.fallback || !device.expect.empty() ? facts.absence : std::nullopt;
  if (!problem && !device.expect.empty() && !glob_match(device.expect, identity.name)) {
    problem = Error{ErrorKind::unsupported,
                    fmt::format("the device {} is '{}', and the suite expects '{}'", device.name,
                                identity.name, device.expect),
                    "unexpected device"};
  }
  if (problem) {
    return fall_back(trial, problem->message) ? check_device(env, trial) : Failed(*problem);
  }
  if (device.expect.empty() &&
      (contains(identity.name, "llvmpipe") || contains(identity.name, "SwiftShader"))) {
    trial.warn(fmt::format("{} is software on the CPU, and no GPU", identity.name));
  }
  return {};
}

bool fall_back(CaseRun& trial, std::string_view why) {
  if (!trial.spec.fallback) {
    return false;
  }
  CaseRun other(*trial.spec.fallback, trial.toolchain);
  other.label = trial.label;
  other.spec.trace = trial.spec.trace;
  other.result.measured_on = std::exchange(other.result.id, trial.result.id);
  other.warn(fmt::format("it did NOT run on {}, but on its fallback {}: {}", trial.spec.device.name,
                         other.spec.device.name, why));
  trial = std::move(other);
  return true;
}

} // namespace paceline
