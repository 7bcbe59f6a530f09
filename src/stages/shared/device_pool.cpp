#include "stages/shared/device_pool.hpp"

#include "base/process/architecture.hpp"
#include "diagnose/device_start.hpp"
#include "iree/device_list.hpp"
#include "iree/gpu_drivers.hpp"
#include "iree/releases.hpp"

namespace paceline {
namespace {

constexpr Duration k_hook_timeout = 10min;

// Our own variables reach neither another machine nor a container.
Environment mpi_ranks_on(const DeviceSpec& device) {
  Environment env = device.transport.env;
  if (Machine(device.transport).is_this_host() && !is_container(device.transport)) {
    for (const char* variable : k_mpi_rank_variables) {
      env.try_emplace(variable, get_env(variable).value_or(""));
    }
  }
  return env;
}

} // namespace

Result<> DevicePool::reserve_for_hooks(const Machine& machine) {
  const std::scoped_lock lock(m_hooks_mutex);
  if (!m_hook_locks.contains(machine.id())) {
    m_hook_locks.emplace(machine.id(), TRY(machine.reserve_for_hooks(m_locks)));
  }
  return {};
}

Result<DeviceIdentity> DevicePool::make_ready(const DeviceSpec& device) {
  const auto shell = open(past_wrapper(device.transport));
  if (!device.before.empty() || !device.after.empty()) {
    TRY(reserve_for_hooks(Machine(device.transport)));
  }
  if (!device.before.empty()) {
    const ExclusiveLease lease = TRY(Machine(device.transport).reserve(m_locks));
    if (const ProcessResult process =
          TRY(at("`before` of the device " + device.name,
                 shell->run({.argv = device.before, .limits = {k_hook_timeout}})));
        !process.succeeded()) {
      return fail(ErrorKind::unavailable, "`before` failed on the device {}: {}", device.name,
                  diagnose(process, ToolFamily::other, device.before.front()).message);
    }
  }
  DeviceIdentity machine = TRY(describe_machine(*shell, gpu_driver_named(driver_name(device)).kernel_module));
  if (!device.arch.empty() && device.arch != machine.arch) {
    machine.name = fmt::format("{} emulated on {}", device.arch, machine.cpu);
    machine.arch = device.arch;
  }
  return machine;
}

DevicePool::~DevicePool() {
  for (const KnownDevice& one : m_devices) {
    // Without the hook lock, `before` has not run, and another process may be using the machine.
    if (const Machine machine(one.device.transport);
        !one.device.after.empty() && m_hook_locks.contains(machine.id())) {
      // After an interrupt the lease may fail, but `after` must still run to restore the machine.
      const Result<ExclusiveLease> lease = machine.reserve(m_locks);
      const auto process =
        open(past_wrapper(one.device.transport))
          ->run({.argv = one.device.after, .limits = {k_hook_timeout}, .is_cleanup = true});
      if (!process || !process->succeeded()) {
        m_progress.warn(
          fmt::format("`after` failed on the device {}: {}", one.device.name,
                      process ? diagnose(*process, ToolFamily::other, one.device.after.front()).message
                              : process.error().message));
      }
    }
  }
}

DevicePool::KnownDevice& DevicePool::entry_for(const DeviceSpec& device) {
  const auto key_of = [](const DeviceSpec& one) {
    return std::tie(one.name, one.driver, one.transport, one.arch, one.before, one.after);
  };
  const std::scoped_lock lock(m_mutex);
  const auto known = std::ranges::find_if(
    m_devices, [&](const KnownDevice& one) { return key_of(one.device) == key_of(device); });
  if (known != m_devices.end()) {
    return *known;
  }
  m_devices.emplace_back().device = device;
  return m_devices.back();
}

Result<DeviceIdentity> DevicePool::machine_of(const DeviceSpec& device) {
  KnownDevice& one = entry_for(device);
  const std::scoped_lock lock(one.mutex);
  if (!one.machine) {
    one.machine = make_ready(device);
  }
  return *one.machine;
}

Result<Runtime> DevicePool::runtime_for(const DeviceSpec& device, const Toolchain& toolchain) {
  if (device.runtime.empty() && !toolchain.runtime) {
    return fail(ErrorKind::unavailable, "there is no runtime for the device {}; add --runtime", device.name);
  }
  const std::string arch = TRY(machine_of(device)).arch;
  Runtime runtime = toolchain.runtime.value_or(Runtime());
  std::string spec = device.runtime;
  if (!arch.empty() && arch != host_architecture() && (spec.empty() || is_release(spec))) {
    const std::string release = spec.empty() ? runtime.version.number : spec;
    if (!is_release(release)) {
      return bad_input("the device {} is {}, and the runtime is no release; give the device a `runtime` that "
                       "is built for it",
                       device.name, arch);
    }
    spec = TRY(install_release(Package::runtime, release, m_cache, m_progress, {m_settings.find_links, arch}))
             .string();
  }
  if (!spec.empty()) {
    runtime = TRY(find_runtime(spec, m_cache, m_progress, m_settings.find_links));
  }
  if (!device.traced_runtime.empty()) {
    TRY(use_traced_tools(runtime, device.traced_runtime));
  }
  return runtime;
}

Result<DeviceFacts> DevicePool::ask_driver(const DeviceSpec& device, const FlagList& flags,
                                           const Runtime& runtime, DeviceIdentity machine) const {
  DeviceFacts facts{std::move(machine)};
  // A Tracy build would broadcast on the network if it ran here. The runner refuses it later.
  if (is_cpu(device) || device.driver.empty() || has_tracy(runtime.run_module)) {
    return facts;
  }
  const auto way = open(device.transport);
  Job job{.argv = {TRY(way->put(runtime.run_module))}, .limits = m_settings.run_limits()};
  append(job.argv, flags.words());
  job.argv.push_back(fmt::format("--dump_devices={}", driver_name(device)));
  const ProcessResult dump = TRY(way->run(job));
  const auto listed = device_meant_by(device.driver, parse_device_dump(printable(dump.out)),
                                      default_device_index(driver_name(device), flags, mpi_ranks_on(device)));
  facts.identity.name = listed ? listed->name : "";
  if (listed) {
    facts.gpu = listed->uri;
    facts.gpu_architecture = listed->architecture;
    if (!listed->driver_version.empty()) {
      facts.identity.driver_version = listed->driver_version;
    }
    return facts;
  }
  if (dump.succeeded()) {
    if (split_device_uri(device.driver).path.empty() ||
        !gpu_driver_named(driver_name(device)).hides_devices) {
      facts.absence =
        Error{ErrorKind::unsupported, fmt::format("its driver lists no device {}", device.driver)};
    }
    return facts;
  }
  const Error error = diagnose(dump, ToolFamily::runtime, "iree-run-module");
  const auto cause = why_device_did_not_start(dump);
  if (cause && cause->kind != ErrorKind::unsupported) {
    return with_output(error, way->shell_command(job), dump);
  }
  (cause ? facts.absence : facts.silence) = Error{error.kind, replace_all(error.message, "\n", "; ")};
  return facts;
}

Result<DeviceFacts> DevicePool::facts_of(const DeviceSpec& device, const Flags& flags,
                                         const Toolchain& toolchain) {
  const Runtime runtime = TRY(runtime_for(device, toolchain));
  DeviceIdentity machine = TRY(machine_of(device));
  const FlagList steering = driver_flags_among(merge_flags(flags.run, flags.benchmark), driver_name(device));
  const std::pair key(runtime.run_module, steering.words());
  KnownDevice& one = entry_for(device);
  const std::scoped_lock lock(one.mutex);
  if (!one.facts.contains(key)) {
    one.facts.emplace(key, ask_driver(device, steering, runtime, std::move(machine)));
  }
  return one.facts.at(key);
}

Result<std::optional<YieldingLock>> DevicePool::take_place(const DeviceSpec& device, const std::string& gpu,
                                                           const Strings& arguments) {
  // A conformance config may name its devices among its flags.
  for (const Flag& flag : FlagList(arguments).named("device")) {
    if (const DeviceSpec named{.driver = std::string(flag.value())}; !is_cpu(named)) {
      const std::size_t place = m_places_taken++ % m_settings.gpu_jobs;
      return std::optional(
        TRY(Machine(device.transport).take_place_on(gpu.empty() ? named.driver : gpu, place, m_locks)));
    }
  }
  return std::nullopt;
}

Result<ToolAbilities> DevicePool::ask_for_help(const fs::path& program, const Transport& transport) const {
  if (has_tracy(program)) {
    return bad_input("{} is built with Tracy, which slows it, so it cannot give a latency; use a plain "
                     "build, and name this one with --traced-runtime",
                     display_path(program));
  }
  const auto device = open(transport);
  const TempFolder folder = TRY(m_cache.scratch());
  const std::string there = TRY(device->put(program));
  const Job job{.argv = {there, "--help"}, .limits = {m_settings.run_timeout}, .folder = folder.path()};
  const ProcessResult help = TRY(device->run(job));
  if (ToolAbilities abilities = parse_help(help); abilities.knows("function")) {
    return abilities;
  }
  const Error error = diagnose(help, ToolFamily::other,
                               transport.wrapper.empty() ? program.filename().string()
                                                         : "the wrapper " + transport.wrapper.front());
  return with_output(
    {ErrorKind::unavailable, "the runtime does not start on this device: " + error.message, error.signature},
    device->shell_command(job), help);
}

Result<ToolAbilities> DevicePool::abilities_of(const fs::path& program, const Transport& transport) {
  const std::tuple key(Machine(transport).id(), transport.wrapper, program);
  const std::scoped_lock lock(m_abilities_mutex);
  if (!m_abilities.contains(key)) {
    m_abilities.emplace(key, TRY(ask_for_help(program, transport)));
  }
  return m_abilities.at(key);
}

} // namespace paceline
