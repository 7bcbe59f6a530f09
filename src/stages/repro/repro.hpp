#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// If `result` is an unexpected failure, or slower than `base`, writes a folder below repro/ with all that the
// case reads and a repro.sh that needs only stock IREE tools, and names it in the result. If that fails, it
// only warns.
void write_repro(const CaseRun& run, CaseResult& result, const CaseRun* base = nullptr);

// Writes such a folder whatever the run's outcome, and returns its name. Nothing if it cannot be written.
std::optional<std::string> new_repro_folder(const CaseRun& run);

} // namespace paceline
