#pragma once

#include "stages/shared/case_run.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

struct BuildRequest {
  std::vector<CaseStart> cases;
};

// Compiles the cases and copies all that they need into the output folder. Returns them as a bundle holds
// them. A case that fails stays in, so that running the bundle reports it.
std::vector<Case> build_cases(BuildRequest request, Env& env, const ResultSink& sink);

} // namespace paceline
