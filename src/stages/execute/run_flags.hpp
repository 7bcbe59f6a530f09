#pragma once

#include "iree/runtime_tools.hpp"
#include "plan/case.hpp"

namespace paceline {

struct RunFlags {
  Strings run_module;
  Strings benchmark_module;
  std::uint64_t batch_size = 1;
};

// Hands each of the user's runtime flags to the tools that know it. The benchmark tool takes any flag in
// silence, so one that is misspelt, or that would falsify the result, is refused here.
Result<RunFlags> sort_run_flags(const Flags& flags, const DeviceSpec& device, const ToolAbilities& run_module,
                                const ToolAbilities& benchmark_module);

} // namespace paceline
