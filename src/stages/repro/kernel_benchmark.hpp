#pragma once

#include "stages/prepare/compile.hpp"

namespace paceline {

// Has IREE dump one kernel of a compile as a module of its own, into `folder` below the output folder.
// Returns the file's name there.
Result<std::string> write_kernel_benchmark(CompileRequest request, const std::string& kernel,
                                           const DeviceSpec& device, const std::string& folder, Env& env);

} // namespace paceline
