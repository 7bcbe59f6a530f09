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

LockName Machine::lock_name() const {
  if (is_this_host()) {
    return {"paceline-host.lock", "paceline-gate.lock", "this host"};
  }
  return {fmt::format("paceline-machine-{}.lock", hash_text(m_id).substr(0, 16)), "", m_id};
}

Result<SharedLease> Machine::share(Locks& locks) const {
  YieldingLock held = TRY(locks.take(lock_name(), LockMode::shared));
  return SharedLease(*this, locks, std::move(held));
}

Result<ExclusiveLease> Machine::reserve(Locks& locks) const {
  YieldingLock held = TRY(locks.take(lock_name(), LockMode::exclusive));
  return ExclusiveLease(*this, locks, std::move(held));
}

Result<Fd> Machine::reserve_for_hooks(Locks& locks) const {
  const LockName name = lock_name();
  YieldingLock held =
    TRY(locks.take({replace_all(name.file, ".lock", "-hooks.lock"), "", name.machine}, LockMode::exclusive));
  return std::move(held).into_lasting();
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
