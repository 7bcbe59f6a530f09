#pragma once

#include "cli/options/toolchain_options.hpp"
#include "cli/subject.hpp"
#include "cli/workspace.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

struct RunOptions {
  SubjectOptions subject;
  ToolchainOptions toolchain;
  WorkOptions work;
  bool against_history = false;
  bool no_store = false;
};

// Those of a bundle go on from where its build left off.
std::vector<CaseStart> starts_of(const Plan& plan, const Toolchain& toolchain);

// A bundle's compiler is the one that built it.
ToolchainRecord toolchain_record(const Plan& plan, const Toolchain& toolchain);
// Fills in the record's toolchain, shard and revision.
void describe_run(Record& record, const Plan& plan, const Toolchain& toolchain, const WorkOptions& options);

Result<ExitCode> run_plan(const Plan& plan, const RunOptions& options, Store& cache, Console& console);

} // namespace paceline
