#pragma once

#include "base/file_lock.hpp"
#include "base/progress.hpp"
#include "device/device.hpp"
#include "device/identity.hpp"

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
  Result<SharedLease> share(Progress& progress) const;
  Result<ExclusiveLease> reserve(Progress& progress) const;

private:
  Result<Fd> lock(LockMode mode, Progress& progress) const;

  std::string m_id;
};

// It lasts as long as this object does.
template <LockMode Mode>
class Lease {
public:
  const Machine& machine() const { return m_machine; }

private:
  friend Machine;
  Lease(Machine machine, Fd lock) : m_machine(std::move(machine)), m_lock(std::move(lock)) {}

  Machine m_machine;
  Fd m_lock;
};

// `shell` must run any command, and so be behind no wrapper.
Result<DeviceIdentity> describe_machine(Device& shell);

} // namespace paceline
