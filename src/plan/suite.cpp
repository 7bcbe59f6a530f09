#include "plan/suite.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "iree/gpu_drivers.hpp"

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

// All that the named devices run, which is empty for "any". Without such devices, the built-in target.
Strings targets_like(const Strings& names, const std::vector<DeviceSpec>& devices, const DeviceSpec& added) {
  if (names.empty()) {
    const std::string driver(driver_name(added));
    return {find_named(builtin_targets(), driver) != nullptr ? driver : "cpu"};
  }
  Strings targets;
  for (const std::string& name : names) {
    const Strings& own = find_named(devices, name)->targets;
    if (own.empty()) {
      return {};
    }
    std::ranges::copy_if(own, std::back_inserter(targets),
                         [&](const std::string& target) { return !has(targets, target); });
  }
  return targets;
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
  DeviceSpec added = device_at(uri);
  const std::vector<DeviceSpec> known = all_devices(suite);
  if (find_named(known, added.name) != nullptr) {
    return added.name;
  }
  const Strings declared = suite.devices.empty() ? Strings{DeviceSpec().name} : names_in(suite.devices);
  const auto is_of_its_kind = [&](const std::string& name) {
    return is_alike(*find_named(known, name), added);
  };
  Strings of_its_kind;
  std::ranges::copy_if(declared, std::back_inserter(of_its_kind), is_of_its_kind);
  std::vector<Benchmark> copies;
  std::vector<Benchmark> for_other_kinds;
  suite.benchmarks.resize(std::max<std::size_t>(suite.benchmarks.size(), 1));
  for (Benchmark& benchmark : suite.benchmarks) {
    const Benchmark plain{.models = benchmark.models, .devices = {added.name}, .presets = benchmark.presets};
    Benchmark copy = plain;
    copy.targets = benchmark.targets;
    if (benchmark.devices.empty()) { // so what it expects holds for every device
      copy.xfail = benchmark.xfail;
      copy.skip = benchmark.skip;
      benchmark.devices = declared; // or it would take in the new device, with its limits
    }
    std::ranges::copy_if(benchmark.devices, std::back_inserter(of_its_kind), is_of_its_kind);
    if (std::ranges::any_of(benchmark.devices, is_of_its_kind)) {
      copies.push_back(copy);
    } else {
      for_other_kinds.push_back(copy.targets.empty() ? copy : plain);
    }
  }
  append(suite.benchmarks, copies.empty() ? for_other_kinds : copies);
  added.targets = targets_like(of_its_kind, known, added);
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
