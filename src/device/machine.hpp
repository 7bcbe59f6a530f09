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

// The computer that a device belongs to. Several devices may share one.
class Machine {
public:
  static Machine this_host() { return Machine(Transport()); }
  explicit Machine(const Transport& transport);

  const std::string& id() const { return m_id; } // empty for this host
  bool is_this_host() const { return m_id.empty(); }

  // Both block until the lease is free. To avoid deadlock, a thread holds at most one lease on each machine,
  // and takes the lease on this host last.
  Result<SharedLease> share(Locks& locks) const;
  Result<ExclusiveLease> reserve(Locks& locks) const;
  // Held from a device's `before` hook to its `after` hook, so that no other process undoes the setup. It is
  // taken before any lease, and is kept during a suspension.
  Result<Fd> reserve_for_hooks(Locks& locks) const;

  // Locks one of the numbered slots of a device that can run only a few processes at once. It is taken after
  // any lease.
  Result<YieldingLock> take_place_on(std::string_view device, std::size_t place, Locks& locks) const;

  LockName lock_name() const;

private:
  std::string m_id;
};

// Held until destruction, except that suspending the process releases it.
template <LockMode Mode>
class Lease {
public:
  const Machine& machine() const { return m_machine; }

  // Takes the lease again if a suspension released it. Call this before starting each measured process.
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

// `shell` must be able to run any command, so it must have no wrapper. The driver version is read from
// `kernel_module`.
Result<DeviceIdentity> describe_machine(Device& shell, std::string_view kernel_module);

} // namespace paceline
