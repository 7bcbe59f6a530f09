#pragma once

#include "history/timeline.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// For each run, the limit on latency that earlier runs on the same machine allow. A case with too few of
// those gets a warning instead. The machine is the device's, so this places the runs on their devices.
std::vector<std::optional<Limit>> limits_from_history(const Timeline& timeline, std::vector<CaseRun>& runs);

} // namespace paceline
