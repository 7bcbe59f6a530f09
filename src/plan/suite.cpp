#include "plan/suite.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "iree/gpu_drivers.hpp"
#include "plan/sweep.hpp"

namespace paceline {
namespace {

template <typename T>
std::vector<T> with_defaults(std::vector<T> declared, const std::vector<T>& defaults) {
  for (const T& item : defaults) {
    if (find_named(declared, item.name) == nullptr) {
      declared.push_back(item);
    }
  }
  return declared;
}

DeviceSpec device_at(const std::string& uri) {
  DeviceSpec device;
  if (uri != device.name) {
    device.name = replace_all(replace_all(uri, "://", "-"), "/", "-");
    device.driver = uri;
  }
  return device;
}

// Whether the modules for `declared` run on `other` too.
bool is_alike(const DeviceSpec& declared, const DeviceSpec& other) {
  return is_cpu(other) ? is_cpu(declared) && !has_foreign_cpu(declared)
                       : driver_name(declared) == driver_name(other);
}

} // namespace

const std::vector<Target>& builtin_targets() {
  static const std::vector<Target> targets{
    {"cpu", {}},
    {"O0", flags_for_level("O0")},
    {"O1", flags_for_level("O1")},
    {"O2", flags_for_level("O2")},
    {"O3", flags_for_level("O3")},
    {"vulkan", flags_for_device("vulkan")},
    {"cuda", flags_for_device("cuda")},
    {"hip", flags_for_device("hip")},
  };
  return targets;
}

std::vector<Target> all_targets(const Suite& suite) {
  return with_defaults(suite.targets, builtin_targets());
}

std::vector<DeviceSpec> all_devices(const Suite& suite) {
  return with_defaults(suite.devices, {DeviceSpec{}});
}

Suite suite_of_one(Model model, const Strings& targets, const Strings& devices) {
  Suite suite{.folder = absolute_path(".")};
  for (const std::string& uri : devices.empty() ? Strings{"local"} : devices) {
    DeviceSpec device = device_at(uri);
    Benchmark benchmark{.targets = targets, .devices = {device.name}};
    if (targets.empty() && !is_compiled(model) &&
        find_named(builtin_targets(), driver_name(device)) != nullptr) {
      benchmark.targets.emplace_back(driver_name(device));
    }
    suite.benchmarks.push_back(std::move(benchmark));
    suite.devices.push_back(std::move(device));
  }
  suite.models.push_back(std::move(model));
  return suite;
}

bool is_device_uri(const std::string& text) {
  const DeviceSpec device{.driver = text};
  return contains(text, "://") || text == "local-sync" || text == "local-task" ||
         std::ranges::find(k_gpu_drivers, driver_name(device), &GpuDriver::name) != k_gpu_drivers.end();
}

std::string add_device(Suite& suite, const std::string& uri) {
  const DeviceSpec added = device_at(uri);
  const std::vector<DeviceSpec> declared = all_devices(suite);
  if (find_named(declared, added.name) != nullptr) {
    return added.name;
  }
  suite.benchmarks.resize(std::max<std::size_t>(suite.benchmarks.size(), 1));
  std::vector<Benchmark> copies;
  for (Benchmark& benchmark : suite.benchmarks) {
    if (benchmark.devices.empty()) { // or it would take in the new device, with its limits
      benchmark.devices = suite.devices.empty() ? Strings{DeviceSpec().name} : names_in(suite.devices);
    }
    for (const std::string& name : benchmark.devices) {
      if (const DeviceSpec& device = *find_named(declared, name); is_alike(device, added)) {
        Benchmark copy = benchmark;
        std::erase_if(copy.targets, [&](const std::string& target) {
          return !device.targets.empty() && !is_named_by(device.targets, target);
        });
        if (benchmark.targets.empty() || !copy.targets.empty()) {
          copy.targets = benchmark.targets.empty() ? device.targets : copy.targets;
          copies.push_back(std::move(copy));
        }
      }
    }
  }
  if (copies.empty()) { // the suite has no target for such a device, so it gets the built-in one
    const bool has_own_target = find_named(builtin_targets(), driver_name(added)) != nullptr;
    for (Benchmark copy : suite.benchmarks) {
      copy.targets = {has_own_target ? std::string(driver_name(added)) : "cpu"};
      copies.push_back(std::move(copy));
    }
  }
  for (Benchmark& copy : copies) {
    copy.devices = {added.name};
    copy.limits.clear();
  }
  append(suite.benchmarks, copies);
  suite.devices.push_back(added);
  return added.name;
}

Result<> check_known(std::string_view noun, std::string_view name, const Strings& known) {
  if (!has(known, name)) {
    return bad_input("there is no {} named '{}'{}", noun, name, suggest(name, known));
  }
  return {};
}

} // namespace paceline
