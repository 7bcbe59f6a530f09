#pragma once

// Kernels against the limits of their device. What cannot be found out stays unknown, with a warning.

#include "stages/shared/case_run.hpp"

namespace paceline {

// Adds the operation count, the bytes and the layers to each kernel of `result`, the result of `run`.
void add_work(CaseResult& result, const CaseRun& run, const Deadline& deadline);

// The same, and also adds each kernel's floor and the device's peaks.
void add_work_and_floors(CaseResult& result, const CaseRun& run, const Deadline& deadline);

} // namespace paceline
