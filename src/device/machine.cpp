#include "device/machine.hpp"

#include "base/hash.hpp"
#include "device/remote.hpp"

namespace paceline {
namespace {

constexpr const char* k_describe_machine = R"sh(
echo "arch: $(uname -m)"
echo "cores: $(grep -c ^processor /proc/cpuinfo)"
echo "governor: $(cat /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor 2>/dev/null)"
echo "driver: $(cat /sys/module/nvidia/version /sys/module/amdgpu/version 2>/dev/null)"
sed -n 's/^model name[^:]*:/cpu:/p; s/^Model[^:]*:/cpu:/p' /proc/cpuinfo | head -n 1)sh";

} // namespace

Machine::Machine(const Transport& transport) {
  if (const auto remote = remote_of(transport.kind)) {
    m_id = remote->machine_name(transport.address);
  }
}

// The files are in a fixed place, because processes with different caches and TMPDIRs still share the cores.
Result<Fd> Machine::lock(LockMode mode, Progress& progress) const {
  const auto on_wait = [&] {
    progress.note("waiting for another paceline process on " + (is_this_host() ? "this host" : m_id));
  };
  if (!is_this_host()) {
    return lock_file(fmt::format("/tmp/paceline-machine-{}.lock", hash_text(m_id).substr(0, 16)), mode,
                     on_wait);
  }
  // Whoever waits holds the gate, so that a stream of compiles cannot starve a measurement.
  const Fd gate = TRY(lock_file("/tmp/paceline-gate.lock", LockMode::exclusive, on_wait));
  return lock_file("/tmp/paceline-host.lock", mode, on_wait);
}

Result<SharedLease> Machine::share(Progress& progress) const {
  Fd held = TRY(lock(LockMode::shared, progress));
  return SharedLease(*this, std::move(held));
}

Result<ExclusiveLease> Machine::reserve(Progress& progress) const {
  Fd held = TRY(lock(LockMode::exclusive, progress));
  return ExclusiveLease(*this, std::move(held));
}

Result<DeviceIdentity> describe_machine(Device& shell) {
  const std::string facts =
    printable(TRY(shell.run({.argv = {"/bin/sh", "-c", k_describe_machine}, .limits = {10min}})).out);
  const std::string arch = labelled_value(facts, "arch");
  const std::string model = labelled_value(facts, "cpu");
  const std::string cpu = model.empty() ? arch : model;
  return DeviceIdentity{.name = cpu,
                        .cpu = cpu,
                        .cores = parse_number<std::uint64_t>(labelled_value(facts, "cores")).value_or(0),
                        .arch = arch,
                        .governor = labelled_value(facts, "governor"),
                        .driver_version = labelled_value(facts, "driver")};
}

} // namespace paceline
