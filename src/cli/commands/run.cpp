#include "cli/commands/commands.hpp"
#include "cli/commands/running.hpp"
#include "cli/options/work_options.hpp"

namespace paceline {

Subcommand run_command() {
  const auto options = std::make_shared<RunOptions>();
  Subcommand command =
    running_command(options, measuring_options(options->work), explain_options(options->explain));
  command.name = "run";
  command.summary = "Compile, verify and time models, and list their kernels";
  command.examples = {"paceline run model.mlir --target O3 --reference O0 --device local-sync",
                      "paceline run model.onnx --reference onnxruntime",
                      "paceline run suite.toml --preset pr --iree 3.11.0 --json"};
  return command;
}

} // namespace paceline
