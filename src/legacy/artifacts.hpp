#pragma once

#include "legacy/export.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// Whether an old config needs something that the suite leaves open, such as the function or the input types,
// and that only preparing the case can find out.
bool needs_preparing(const Case& spec);

struct LegacyArtifacts {
  std::vector<Case> cases; // those that did not fail, with the function and the types of the inputs filled in
  std::vector<CaseResult> results;
};

// Prepares the cases, and copies their sources and modules to `folder` under the old names, unless that is
// empty.
Result<LegacyArtifacts> build_legacy_artifacts(const std::vector<Case>& cases, const Toolchain& toolchain,
                                               LegacyKind kind, const fs::path& folder, Env& env);

} // namespace paceline
