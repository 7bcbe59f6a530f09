#pragma once

#include "mlir/work/work.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

struct CountedKernel {
  ir::Work work; // of all its launches in one call of the model
  double launches = 0;
  Strings layers; // the main one first
};

// One count for each of `kernels`, which are from a profile of `run`. This runs a separate, partial compile,
// so the case's module and the record of its compile stay as they are.
Result<std::vector<CountedKernel>> count_kernels(const CaseRun& run, const std::vector<KernelTime>& kernels,
                                                 const Deadline& deadline);

} // namespace paceline
