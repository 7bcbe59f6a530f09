#pragma once

// A module of purely compute-bound and purely memory-bound functions, which measures the peak flops and
// bandwidth of any IREE device.

#include "base/text.hpp"

#include <cstdint>

namespace paceline {

struct ProbeFunction {
  std::string name;
  Strings inputs;                // as the tools take them
  std::uint64_t amount = 0;      // of operations or of bytes, in one call
  std::uint64_t working_set = 0; // 0 for the one that counts operations
  std::string source;
};

// The arithmetic is done on vectors of `elements`, which must be enough to keep the whole device busy.
std::vector<ProbeFunction> probe_functions(std::uint64_t elements);

} // namespace paceline
