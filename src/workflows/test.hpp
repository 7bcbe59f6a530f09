#pragma once

#include "formats/conformance_config.hpp"
#include "workflows/run.hpp"

namespace paceline {

// One conformance case under one config.
struct TestCase {
  const ConformanceConfig* config = nullptr;
  fs::path folder;
  std::string path; // below the folder that the user named
  std::string name; // as the config's lists spell it

  std::string id() const { return fmt::format("{}/{}", path, config->name()); }
};

struct TestSettings {
  DeviceSpec device; // the way to it; the configs name the driver
  Flags flags;       // on top of the configs'
  bool ignore_xfails = false;
  bool skip_all_runs = false;
  bool strict = false;
  std::uint64_t retries = 1;
  std::uint64_t repeat = 1;
};

// Runs the cases in parallel, starting with those that failed last time.
void run_tests(Env& env, const std::vector<TestCase>& cases, const Toolchain& toolchain,
               const TestSettings& settings, const ResultSink& sink);

} // namespace paceline
