#pragma once

#include "stages/shared/case_run.hpp"
#include "stages/shared/env.hpp"

#include <list>

namespace paceline {

// The devices that a command has used. Each is looked at and made ready once, and its `after` command runs
// when this goes away.
class DeviceRoster {
public:
  explicit DeviceRoster(Context& context) : m_context(context) {}
  DeviceRoster(const DeviceRoster&) = delete;
  DeviceRoster& operator=(const DeviceRoster&) = delete;
  ~DeviceRoster();

  struct Facts {
    DeviceIdentity identity;
    std::optional<Error> absence; // why the driver offers no such device
  };

  Result<Facts> facts_of(const Trial& trial);
  // The device's own runtime, or the trial's, for the device's architecture.
  Result<Runtime> runtime_for(const Trial& trial, const DeviceSpec& device);

private:
  struct Visit {
    DeviceSpec device;
    std::mutex mutex;
    std::optional<Result<DeviceIdentity>> machine; // after `before` has run
    std::map<fs::path, Result<Facts>> by_runtime;
  };

  Visit& visit(const DeviceSpec& device);
  Result<DeviceIdentity> machine_of(const DeviceSpec& device);
  Result<Facts> ask_driver(const DeviceSpec& device, const Runtime& runtime, DeviceIdentity machine) const;

  Context& m_context;
  std::mutex m_mutex;
  std::list<Visit> m_visits;
};

// Records what the trial's device really is, and holds it to the suite's `expect`. If the device is not
// there, the trial becomes its fallback, if it has one.
Result<> check_device(Context& context, Trial& trial);

// Starts the trial over as its fallback, under its own id. False if it has none.
bool fall_back(Trial& trial, std::string_view why);

// A measurement has its machine alone among the paceline processes of this host.
Result<Fd> reserve_machine(Context& context, const DeviceSpec& device);
Result<Fd> share_machine(Context& context, const DeviceSpec& device);

} // namespace paceline
