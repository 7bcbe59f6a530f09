#pragma once

// Kernels against the limits of their device. What cannot be found out stays unknown, with a warning.

#include "stages/shared/case_run.hpp"

namespace paceline {

// Gives each kernel of `result`, which is that of `run`, its operations, its bytes and its layers.
void add_work(CaseResult& result, const CaseRun& run, const Deadline& deadline);

// The same, and also its floor and the device's peaks.
void add_work_and_floors(CaseResult& result, const CaseRun& run, const Deadline& deadline);

} // namespace paceline
