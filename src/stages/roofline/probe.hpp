#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// What a probe has found on the device of `run`, with as many threads as the case has there.
std::optional<Peaks> remembered_peaks(const CaseRun& run);

// Takes a few seconds. It keeps, and returns, the best of this probe and the earlier ones.
Result<Peaks> probe_device(const CaseRun& run, const Deadline& deadline);

} // namespace paceline
