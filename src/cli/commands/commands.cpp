#include "cli/commands/commands.hpp"

namespace paceline {

std::string program_version() {
  return PACELINE_VERSION;
}

Subcommand program_command() {
  return {
    .name = "paceline",
    .summary = "Tell whether a change made an IREE model slower or wrong, and which kernel did it",
    .examples = {"paceline demo", "paceline run model.mlir", "paceline run --help"},
    .children = {run_command(), tune_command(), build_command(), compare_command(), bisect_command(),
                 test_command(), trace_command(), plan_command(), report_command(), history_command(),
                 demo_command(), init_command(), doctor_command(), toolchain_command(), cache_command(),
                 legacy_command(), completion_command(), man_command()},
  };
}

} // namespace paceline
