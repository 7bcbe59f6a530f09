#pragma once

#include "stages/shared/case_run.hpp"
#include "stages/shared/env.hpp"

#include <list>

namespace paceline {

// The devices that a command has used. Each is looked at and made ready once, and its `after` command runs
// when this goes away.
class DevicePool {
public:
  explicit DevicePool(Env& env) : m_env(env) {}
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool();

  struct Facts {
    DeviceIdentity identity;
    std::optional<Error> absence; // why the driver offers no such device
  };

  Result<Facts> facts_of(const CaseRun& trial);
  // The device's own runtime, or the trial's, for the device's architecture.
  Result<Runtime> runtime_for(const CaseRun& trial, const DeviceSpec& device);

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

  Env& m_env;
  std::mutex m_mutex;
  std::list<Visit> m_visits;
};

// Records what the trial's device really is, and holds it to the suite's `expect`. If the device is not
// there, the trial becomes its fallback, if it has one.
Result<> check_device(Env& env, CaseRun& trial);

// Starts the trial over as its fallback, under its own id. False if it has none.
bool fall_back(CaseRun& trial, std::string_view why);

} // namespace paceline
