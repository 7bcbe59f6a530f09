#pragma once

#include "plan/case.hpp"

namespace paceline {

struct Target {
  std::string name;
  FlagList flags;
};

struct Preset {
  std::string name;
  std::optional<TraceLevel> trace;
};

// Models x targets x devices. An empty list means all that fit.
struct Benchmark {
  Strings models;
  Strings targets;
  Strings devices;
  Strings presets;
  std::vector<Limit> limits;
  std::optional<ExpectedFailure> xfail;
  std::optional<std::string> skip;
};

// What a suite file declares, in the order of the file. Every name in it refers to something.
struct Suite {
  fs::path folder;
  std::string iree;
  std::string history;
  std::vector<Model> models;
  std::vector<Target> targets;
  std::vector<DeviceSpec> devices;
  std::vector<Preset> presets;
  std::vector<Benchmark> benchmarks;
  Strings warnings; // about its file
};

// The targets that need no declaration: cpu, O0 to O3, vulkan, cuda and hip.
const std::vector<Target>& builtin_targets();

// The declared ones, and the built-in ones that they do not hide.
std::vector<Target> all_targets(const Suite& suite);
std::vector<DeviceSpec> all_devices(const Suite& suite);

// A suite of one model. `devices` are IREE URIs.
Suite suite_of_one(Model model, const Strings& targets, const Strings& devices);

// Whether it is a driver that IREE is known to have, or any driver with a path.
bool is_device_uri(const std::string& text);

// Adds a device on this host, and returns its name. It takes the models and targets of the suite's devices of
// the same kind, but neither their limits nor the failures that are expected of just those devices.
std::string add_device(Suite& suite, const std::string& uri);

template <typename T>
Strings names_in(const std::vector<T>& items) {
  Strings names(items.size());
  std::ranges::transform(items, names.begin(), &T::name);
  return names;
}

template <typename T>
const T* find_named(const std::vector<T>& items, std::string_view name) {
  const auto item = std::ranges::find(items, name, &T::name);
  return item == items.end() ? nullptr : &*item;
}

// `noun` is "model", "target" and so on.
Result<> check_known(std::string_view noun, std::string_view name, const Strings& known);

} // namespace paceline
