#pragma once

#include "legacy/export.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Whether the suite leaves open something that an old config must say, and that only the stages find out.
bool needs_preparing(const Case& spec);

// Prepares the trials, and copies their sources and modules to `folder` under the old names, unless that is
// empty. Returns their cases with the function and the types of the inputs filled in.
Result<std::vector<Case>> build_legacy_artifacts(Env& env, std::vector<CaseRun>& trials, LegacyKind kind,
                                                 const fs::path& folder);

} // namespace paceline
