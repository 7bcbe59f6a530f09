#pragma once

#include "experiments/explain.hpp"
#include "formats/conformance_config.hpp"
#include "stages/execute/conformance.hpp"
#include "workflows/result_sink.hpp"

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
  DeviceSpec device; // how to reach it; the configs name the driver
  Flags flags;       // on top of the configs'
  bool ignore_xfails = false;
  bool skip_all_runs = false;
  Judges judges = Judges::stock_tool;
  std::uint64_t retries = 1;
  std::uint64_t repeat = 1;
};

struct TestRequest {
  std::vector<TestCase> cases;
  Toolchain toolchain;
  TestSettings settings;
  ExplainSettings explain;
  std::function<void()> before_explaining; // once every case has its result
};

// Runs the cases in parallel, starting with those that failed last time.
void run_tests(const TestRequest& request, Env& env, const ResultSink& sink);

} // namespace paceline
