#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// Called with each case as soon as its result is final. `position` is the case's place in the plan.
using ResultSink = std::function<void(std::size_t position, CaseResult result)>;

// The limits that are decided by statistics, and so share the run's one chance of a false alarm.
std::size_t count_gates(const std::vector<Case>& cases);

// Compiles all the cases, and then verifies and measures them one at a time. After an interrupt, the cases
// that were not finished give no result.
void run_cases(Env& env, std::vector<CaseRun>& trials, std::size_t gates, const ResultSink& sink);

} // namespace paceline
