#include "device/machine.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "device/remote.hpp"

namespace paceline {
namespace {

constexpr const char* k_describe_machine = R"sh(
echo "arch: $(uname -m)"
echo "cores: $(grep -c ^processor /proc/cpuinfo)"
echo "governor: $(cat /sys/devices/system/cpu/cpu0/cpufreq/scaling_governor 2>/dev/null)"
[ -z "$1" ] || echo "driver: $(cat "/sys/module/$1/version" 2>/dev/null)"
sed -n 's/^CPU part[^:]*:/part:/p' /proc/cpuinfo | head -n 1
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

Result<YieldingLock> Machine::take_place_on(std::string_view device, std::size_t place, Locks& locks) const {
  const std::string key = Hasher().field(m_id).field(device).finish().substr(0, 16);
  return locks.take({fmt::format("paceline-device-{}-{}.lock", key, place), "",
                     fmt::format("{} of {}", device, lock_name().machine)},
                    LockMode::exclusive);
}

Result<DeviceIdentity> describe_machine(Device& shell, std::string_view kernel_module) {
  const Strings argv{"/bin/sh", "-c", k_describe_machine, "sh", std::string(kernel_module)};
  const std::string facts = printable(TRY(shell.run({.argv = argv, .limits = {10min}})).out);
  const std::string arch = labelled_value(facts, "arch");
  const std::string model = labelled_value(facts, "cpu");
  const std::string part = labelled_value(facts, "part");
  std::string cpu = model;
  if (cpu.empty()) {
    cpu = part.empty() ? arch : nameless_cpu(arch, part);
  }
  return DeviceIdentity{.name = cpu,
                        .cpu = cpu,
                        .cores = parse_number<std::uint64_t>(labelled_value(facts, "cores")).value_or(0),
                        .arch = arch,
                        .governor = labelled_value(facts, "governor"),
                        .driver_version = labelled_value(facts, "driver")};
}

} // namespace paceline
