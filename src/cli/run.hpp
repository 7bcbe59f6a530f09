#pragma once

#include "cli/subject.hpp"
#include "cli/toolchain_options.hpp"
#include "cli/workspace.hpp"

namespace paceline {

struct RunOptions {
  SubjectOptions subject;
  ToolchainOptions toolchain;
  WorkOptions work;
};

Result<ExitCode> run_plan(const Plan& plan, const RunOptions& options, Store& cache, Console& console);

} // namespace paceline
