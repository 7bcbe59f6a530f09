#pragma once

#include "base/file_lock.hpp"
#include "base/progress.hpp"
#include "device/device.hpp"
#include "device/identity.hpp"
#include "device/locks.hpp"

namespace paceline {

template <LockMode Mode>
class Lease;

// Heavy work shares a machine and a measurement has it alone, among all the paceline processes of this host.
// Whatever measures takes an ExclusiveLease as a parameter, so it cannot be called without one.
using SharedLease = Lease<LockMode::shared>;
using ExclusiveLease = Lease<LockMode::exclusive>;

// The computer that a device belongs to. Several devices may have the same.
class Machine {
public:
  static Machine this_host() { return Machine(Transport()); }
  explicit Machine(const Transport& transport);

  const std::string& id() const { return m_id; } // empty for this host
  bool is_this_host() const { return m_id.empty(); }

  // Both wait for their turn. A thread holds at most one lease on a machine, and takes this host's last.
  Result<SharedLease> share(Locks& locks) const;
  Result<ExclusiveLease> reserve(Locks& locks) const;
  // To be held from a device's `before` to its `after`, so that no other process undoes the first. It is
  // taken before any lease, and a suspended process keeps it.
  Result<Fd> reserve_for_hooks(Locks& locks) const;

  // For one process on a device that has room for only a few, which are numbered. It is taken after any
  // lease.
  Result<YieldingLock> take_place_on(std::string_view device, std::size_t place, Locks& locks) const;

  LockName lock_name() const;

private:
  std::string m_id;
};

// It lasts as long as this object does, but a suspended process gives it up.
template <LockMode Mode>
class Lease {
public:
  const Machine& machine() const { return m_machine; }

  // Waits to get it back, if it was given up. Call it before each process that is measured.
  Result<> renew() const {
    if (!m_lock.is_held()) {
      m_lock.release();
      m_lock = TRY(m_locks->take(m_machine.lock_name(), Mode));
    }
    return {};
  }

private:
  friend Machine;
  Lease(Machine machine, Locks& locks, YieldingLock lock)
    : m_machine(std::move(machine)), m_locks(&locks), m_lock(std::move(lock)) {}

  Machine m_machine;
  Locks* m_locks;
  mutable YieldingLock m_lock;
};

// `shell` must run any command, and so be behind no wrapper. The driver's version is that of `kernel_module`.
Result<DeviceIdentity> describe_machine(Device& shell, std::string_view kernel_module);

} // namespace paceline
