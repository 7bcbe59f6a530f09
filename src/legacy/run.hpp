#pragma once

// Measuring as run_benchmarks_on_linux.py did: all repetitions in one process, and a capture in another.

#include "legacy/results.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

struct LegacyRunSettings {
  std::string artifacts; // a location
  fs::path tools;        // may hold a build_config.txt
  std::string gpu_id;
  double min_seconds = 0; // if not 0, one repetition of this length
  bool capture = false;
  bool keep_going = false;
};

struct LegacyFindings {
  std::vector<LegacyResult> results;
  std::vector<CaseResult> cases; // those that failed too
};

// Below the output folder.
inline constexpr const char* k_legacy_captures = "captures";

// Leaves out, with a warning, the runs whose driver or loader the runtime lacks.
Result<LegacyFindings> run_legacy(Env& env, const Toolchain& toolchain, std::vector<LegacyRun> runs,
                                  const LegacyRunSettings& settings);

} // namespace paceline
