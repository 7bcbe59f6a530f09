#include "plan/suite.hpp"

#include "iree/flags/compiler_flags.hpp"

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
    DeviceSpec device;
    if (uri != device.name) {
      device.name = replace_all(replace_all(uri, "://", "-"), "/", "-");
      device.driver = uri;
    }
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

Result<> check_known(std::string_view noun, std::string_view name, const Strings& known) {
  if (!has(known, name)) {
    return bad_input("there is no {} named '{}'{}", noun, name, suggest(name, known));
  }
  return {};
}

} // namespace paceline
