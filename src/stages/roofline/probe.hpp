#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// The cached peaks of the device of `run`, for as many threads as the case uses there.
std::optional<Peaks> remembered_peaks(const CaseRun& run);

// Takes a few seconds. It keeps, and returns, the best of this probe and the earlier ones.
Result<Peaks> probe_device(const CaseRun& run, const Deadline& deadline);

} // namespace paceline
