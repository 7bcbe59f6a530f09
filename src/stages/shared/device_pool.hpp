#pragma once

#include "device/locks.hpp"
#include "device/machine.hpp"
#include "iree/runtime_tools.hpp"
#include "iree/toolchain.hpp"
#include "plan/case.hpp"
#include "stages/shared/settings.hpp"

#include <list>

namespace paceline {

struct DeviceFacts {
  DeviceIdentity identity;
  std::string gpu;              // its URI in the driver's list, by which one GPU is told from another
  std::string gpu_architecture; // if the driver tells it
  std::optional<Error> absence; // why the driver offers no such device
  std::optional<Error> silence; // why it could not be asked
};

// The devices that a command has used. Each is inspected and set up once, and its `after` command runs when
// the pool is destroyed. Safe to use from several threads.
class DevicePool {
public:
  DevicePool(DeviceOpener opener, Store& cache, Locks& locks, Progress& progress, const Settings& settings)
    : m_opener(std::move(opener)),
      m_cache(cache),
      m_locks(locks),
      m_progress(progress),
      m_settings(settings) {}
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool();

  std::unique_ptr<Device> open(const Transport& transport) const { return m_opener(transport); }

  // The device's own runtime, or the toolchain's, for the device's architecture.
  Result<Runtime> runtime_for(const DeviceSpec& device, const Toolchain& toolchain);
  // Takes `flags` because run flags can choose the GPU and its library. Fails if the driver is present but
  // does not start.
  Result<DeviceFacts> facts_of(const DeviceSpec& device, const Flags& flags, const Toolchain& toolchain);
  // Takes one of the GPU's job slots, to be held while a tool runs with these arguments. `gpu` is
  // DeviceFacts::gpu. A CPU needs no slot.
  Result<std::optional<YieldingLock>> take_place(const DeviceSpec& device, const std::string& gpu,
                                                 const Strings& arguments);
  // What a runtime tool can do there. One that is built with Tracy is refused, and never started.
  Result<ToolAbilities> abilities_of(const fs::path& program, const Transport& transport);

private:
  struct KnownDevice {
    DeviceSpec device;
    std::mutex mutex;
    std::optional<Result<DeviceIdentity>> machine;                     // after `before` has run
    std::map<std::pair<fs::path, Strings>, Result<DeviceFacts>> facts; // by runtime and flags
  };

  KnownDevice& entry_for(const DeviceSpec& device);
  Result<DeviceIdentity> machine_of(const DeviceSpec& device);
  Result<DeviceIdentity> make_ready(const DeviceSpec& device);
  Result<> reserve_for_hooks(const Machine& machine);
  Result<DeviceFacts> ask_driver(const DeviceSpec& device, const FlagList& flags, const Runtime& runtime,
                                 DeviceIdentity machine) const;
  Result<ToolAbilities> ask_for_help(const fs::path& program, const Transport& transport) const;

  DeviceOpener m_opener;
  Store& m_cache;
  Locks& m_locks;
  Progress& m_progress;
  const Settings& m_settings;
  std::mutex m_mutex;
  std::list<KnownDevice> m_devices;
  std::atomic<std::size_t> m_places_taken = 0;
  std::mutex m_hooks_mutex;
  std::map<std::string, Fd> m_hook_locks; // by machine
  std::mutex m_abilities_mutex;
  std::map<std::tuple<std::string, Strings, fs::path>, ToolAbilities>
    m_abilities; // by machine, wrapper and tool
};

} // namespace paceline
