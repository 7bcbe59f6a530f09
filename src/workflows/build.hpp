#pragma once

#include "workflows/run.hpp"

namespace paceline {

// Compiles the trials and copies all that they need into the output folder. Returns their cases as a bundle
// holds them. A case that fails stays in, so that running the bundle reports it.
std::vector<Case> build_cases(Env& env, std::vector<CaseRun>& trials, const ResultSink& sink);

// A trial that goes on from where the build of its bundle left off.
CaseRun resume_built(Case spec, Toolchain toolchain, const CaseResult& built);

} // namespace paceline
