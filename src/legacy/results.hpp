#pragma once

// The results file of run_benchmarks_on_linux.py.

#include "base/json/json.hpp"
#include "legacy/config.hpp"

namespace paceline {

struct LegacyResult {
  LegacyRun run;
  std::vector<double> real_ns; // for each repetition
  std::vector<double> cpu_ns;
  Json report;            // of Google Benchmark
  std::string statistics; // the output of --print_statistics
};

// What the user says of this host.
struct LegacyHost {
  std::string model = "Unknown";
  std::string cpu_uarch;
  std::string gpu_id = "0";
};

Json legacy_results(std::vector<LegacyResult> results, const LegacyHost& host, const std::string& commit);

} // namespace paceline
