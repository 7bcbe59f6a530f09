#pragma once

// From a case that fails to the operations, the kernel and the pass, with a reproducer.

#include "experiments/fault/cause/cure.hpp"

namespace paceline {

struct FaultRequest {
  CaseRun& run;
  const CaseRun* base = nullptr; // one that works
  FlagList users_flags;          // to try as a cure
  PassesWith passes_with;
  Clock::time_point deadline;
};

// Locates the fault of a failed case. For a case that passed unchecked, looks for a NaN, and returns nothing
// if there is none. The result gets a repro folder if it has none yet.
std::optional<Explanation> explain_fault(const FaultRequest& request, CaseResult& result);

// A reproducer for one of head's kernels, in the repro folder of `result`.
Fault explain_slow_kernel(const FaultRequest& request, const std::string& kernel, const CaseResult& result);

} // namespace paceline
