#pragma once

#include "stages/shared/case_run.hpp"
#include "stages/shared/env.hpp"

namespace paceline {

// Has IREE dump one of the trial's kernels as a module of its own, into `folder` below the output folder.
// Returns the file's name there.
Result<std::string> write_kernel_benchmark(Env& env, const CaseRun& trial, const std::string& kernel,
                                           const std::string& folder);

} // namespace paceline
