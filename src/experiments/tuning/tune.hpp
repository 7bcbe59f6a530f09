#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

struct TuneSettings {
  FlagList extra_switches;
  Duration budget = 10min; // for one case
  bool trades_accuracy = false;
  Strings compare_arguments; // that give `paceline compare` the same cases
  bool has_other_cases = false;
};

// Looks for faster flags for `run`, which has been verified and timed, and whose result is `result`. The
// kernels of both the given and the tuned build get their roofline floors.
void tune(const CaseRun& run, CaseResult& result, const TuneSettings& settings, Clock::time_point deadline);

} // namespace paceline
