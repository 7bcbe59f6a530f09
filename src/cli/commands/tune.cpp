#include "cli/commands/commands.hpp"
#include "cli/commands/running.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/work_options.hpp"

namespace paceline {

Subcommand tune_command() {
  const auto options = std::make_shared<RunOptions>();
  options->tunes = true;
  ExplainSettings& explain = options->explain;
  OptionGroup measuring = comparing_options(options->work);
  std::ranges::find(measuring.options, "--budget", &Option::names)->help =
    "Measuring time for one candidate (default: 10s)";
  std::ranges::find(measuring.options, "--margin", &Option::names)->help =
    "The smallest gain that is worth a flag (default: 2% more than the threshold)";
  const OptionGroup searching = scoped(
    Scope::subject,
    {"Searching",
     {{"--try-flag", "F", "A further compiler flag to try, alone and with the best others",
       add_flag(explain.extra_switches), Repeat::many},
      {"--trade-accuracy", "",
       "Also try flags that compute less exactly. Outputs must still be within tolerance",
       set_true(options->trades_accuracy)},
      {"--search-budget", "TIME", "All that the search may spend on one case (default: 10m)",
       set_parsed(explain.budget, parse_positive_duration)},
      {"--explain", "", "Locate the fault of a case that fails as it is given", set_true(explain.enabled)}}});
  Subcommand command = running_command(options, measuring, searching);
  command.name = "tune";
  command.summary = "Find the fastest flags whose outputs still match";
  command.examples = {"paceline tune model.onnx --reference onnxruntime --device local-sync",
                      "paceline tune suite.toml --model resnet --search-budget 30m",
                      "paceline tune model.mlir --try-flag=--iree-llvmcpu-enable-ukernels=all"};
  return command;
}

} // namespace paceline
