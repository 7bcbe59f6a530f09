#pragma once

#include "app/subject.hpp"
#include "app/toolchains.hpp"
#include "app/workspace.hpp"
#include "experiments/explain.hpp"
#include "stages/shared/case_run.hpp"

namespace paceline {

// What the commands that make a record have in common.

struct RunOptions {
  SubjectOptions subject;
  ToolchainOptions toolchain;
  WorkOptions work;
  ExplainSettings explain;
  bool against_history = false;
  bool no_store = false;
  bool tunes = false;
  bool trades_accuracy = false;
};

// The cases of a bundle start with the results of its build.
std::vector<CaseStart> starts_of(const Subject& subject, const Toolchain& toolchain);

// For a bundle, the recorded compiler is the one that built it.
ToolchainRecord toolchain_record(const Subject& subject, const Toolchain& toolchain);
// Fills in the record's toolchain, shard and revision.
void describe_run(Record& record, const Subject& subject, const Toolchain& toolchain,
                  const WorkOptions& options);

} // namespace paceline
