#pragma once

#include "experiments/fault/inquest.hpp"

namespace paceline {

// Cuts out the operations of one of head's kernels, and sees whether they alone are slower than on `base`.
Result<> cut_out_slow_kernel(Inquest& inquest, const std::string& kernel, const CaseRun& base,
                             const std::string& repro_folder);

} // namespace paceline
