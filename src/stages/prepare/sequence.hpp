#pragma once

#include "stages/shared/case_run.hpp"

namespace paceline {

// A sequence as one call of a driver module, and what that call must return.
struct BoundSequence {
  Call call;
  Expectation expected;
};

// For a run that has its module. Each call is checked against its function's signature.
Result<BoundSequence> bind_sequence(CaseRun& run);

} // namespace paceline
