#include "stages/shared/placement.hpp"

#include "iree/flags/amd_flags.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "plan/selection.hpp"

namespace paceline {
namespace {

Result<> check_not_for_this_host(const Case& spec) {
  if (const auto for_host = flag_meaning_host(spec.flags.compile);
      for_host && has_foreign_cpu(spec.device) && spec.target != k_prebuilt) {
    return bad_input("the target {} has {}, which means this machine and not the device {}; give it a target "
                     "that names the device's CPU, as in --iree-llvmcpu-target-cpu=x86-64-v3",
                     spec.target, for_host->text(), spec.device.name);
  }
  return {};
}

std::string machine_label(const DeviceSpec& device, const DeviceIdentity& identity,
                          const Settings& settings) {
  const bool is_hosts_cpu =
    !identity.name.empty() && identity.name == identity.cpu && Machine(device.transport).is_this_host();
  if (settings.machine_is_given || is_hosts_cpu) {
    return settings.machine;
  }
  if (identity.name.empty()) { // a GPU's times must not join those of the CPU
    return is_cpu(device) ? settings.machine : device.driver;
  }
  return is_cpu(device) ? fmt::format("{}, {}", identity.name, count_of(identity.cores, "core"))
                        : identity.name;
}

std::optional<Error> objection_to(const DeviceFacts& facts, const Case& spec) {
  const DeviceSpec& device = spec.device;
  // Not every driver can list its devices, so without `expect` or `fallback` an unlisted device is tried
  // anyway.
  if (facts.absence && (spec.fallback || !device.expect.empty())) {
    return facts.absence;
  }
  if (!device.expect.empty() && facts.silence) {
    return Error{ErrorKind::unavailable,
                 fmt::format("`expect` cannot be checked, since the device {} does not say what it is: {}",
                             device.name, facts.silence->message),
                 "unknown device"};
  }
  if (!device.expect.empty() && !glob_match(device.expect, facts.identity.name)) {
    return Error{ErrorKind::unsupported,
                 fmt::format("the device {} is '{}', and the suite expects '{}'", device.name,
                             facts.identity.name, device.expect),
                 "unexpected device"};
  }
  return std::nullopt;
}

} // namespace

Result<> place_on_device(CaseRun& run) {
  Env& env = run.env();
  const DeviceSpec& device = run.spec().device;
  TRY(run.step(Stage::compile, [&] { return check_not_for_this_host(run.spec()); }));
  if (!is_cpu(device) && !device.driver.empty()) { // in case its driver does not even start
    run.placement = {.machine = machine_label(device, {}, env.settings)};
  }
  const DeviceFacts facts = TRY(
    run.step(Stage::run, [&] { return env.devices.facts_of(device, run.spec().flags, run.toolchain()); }));
  run.placement = {facts.identity, machine_label(device, facts.identity, env.settings),
                   facts.gpu_architecture};
  if (const auto objection = objection_to(facts, run.spec())) {
    if (objection->kind == ErrorKind::unsupported && run.fall_back(objection->message)) {
      return place_on_device(run);
    }
    return run.fail_in(Stage::run, *objection);
  }
  if (const auto index =
        run.spec().flags.benchmark.value(fmt::format("{}_default_index", driver_name(device)))) {
    run.log.warn(
      fmt::format("a benchmark flag chooses GPU {}, so its outputs may be checked on another; make "
                  "that a run flag",
                  *index));
  }
  if (facts.absence && leaves_amd_gpu_open(run.spec().flags.compile)) {
    run.log.warn("the target names no GPU architecture, and no GPU was found to take it from: " +
                 facts.absence->message);
  }
  if (const std::string& name = facts.identity.name;
      device.expect.empty() && (contains(name, "llvmpipe") || contains(name, "SwiftShader"))) {
    run.log.warn(fmt::format("{} is software on the CPU, and no GPU", name));
  }
  return {};
}

} // namespace paceline
