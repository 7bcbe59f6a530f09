#include "app/jobs/test.hpp"

#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {

namespace {

Result<ExitCode> test(const TestOptions& options, Console& console) {
  const ReportFormat format = options.shared.work.output.format;
  const Tested tested = TRY(test_folder(options, console));
  const ExitCode code = TRY(present(tested.conclusion, options.shared.work.output, console));
  const std::string patch = TRY(update_configs(options, tested, console));
  if (format == ReportFormat::text) {
    TRY(console.print(patch));
  } else if (!patch.empty()) {
    console.note(patch); // stdout is for a program
  }
  return code;
}

} // namespace

Subcommand test_command() {
  const auto arguments = std::make_shared<TestOptions>();
  RunOptions& shared = arguments->shared;
  TestSettings& settings = arguments->settings;
  shared.work.settings.compile_timeout = shared.work.settings.run_timeout = 30s;
  return {
    .name = "test",
    .summary = "Run the conformance cases of iree-test-suites, and keep their lists of expected failures",
    .examples = {"paceline test iree-test-suites/onnx_ops --config cpu.json",
                 "paceline test onnx_ops --config cpu.json --filter '*conv*' --diff"},
    .groups = {{"Arguments",
                {{"dir", "DIR", "The folder with the cases", add_text(arguments->paths), Repeat::many,
                  Scope::subject}}},
               scoped(
                 Scope::subject,
                 {"Testing",
                  {
                    {"--config", "FILE...", "Configs of iree-test-suites (default: $IREE_TEST_CONFIG_FILES)",
                     add_text(arguments->configs), Repeat::many},
                    {"--ignore-xfails", "", "Expect every case to pass", set_true(settings.ignore_xfails)},
                    {"--skip-all-runs", "", "Only compile", set_true(settings.skip_all_runs)},
                    {"--strict", "", "Outputs must also pass paceline's own comparer",
                     set_to(settings.judges, Judges::stock_tool_and_paceline)},
                    {"--timeout", "TIME", "Sets both --compile-timeout and --run-timeout",
                     set_parsed(arguments->timeout, parse_positive_duration)},
                    {"--retries", "N", "Reruns of an unexpected failure (default: 1)",
                     set_parsed(settings.retries, parse_count)},
                    {"--repeat", "N", "Run each case N times, for a failure rate",
                     set_parsed(settings.repeat, parse_positive_count)},
                    {"--device", "NAME", "Run on this device of a suite; the configs still name the driver",
                     set_text(arguments->device)},
                    {"--suite", "FILE", "The suite that declares it (default: paceline.toml)",
                     set_text(arguments->suite)},
                    sanitize_option(shared.work),
                    {"--history", "FILE", "Add the outcomes to this history file",
                     set_text(shared.work.history), Repeat::once, Scope::delivery},
                  }}),
               scoped(Scope::delivery,
                      {"Keeping the lists",
                       {
                         {"--update-config", "", "Edit the configs to agree with this run",
                          set_true(arguments->update_config)},
                         {"--diff", "", "Show those edits, and make none", set_true(arguments->diff)},
                         {"--accept-new-failures", "", "List new failures as expected too",
                          set_to(arguments->new_failures, NewFailures::accepted)},
                       }}),
               explain_options(shared.explain),
               only(selection_options(shared.subject), {"--filter", "--shard", "--shard-costs"}),
               only(flag_options(shared.subject.flags), {"--flag", "--run-flag"}),
               only(toolchain_options(shared.toolchain), {"--iree", "--compiler", "--runtime"}),
               slurm_options(shared.work),
               resource_options(shared.work),
               output_options(shared.work)},
    .run = [arguments](Console& console) { return test(*arguments, console); },
    .given = &shared.work.command_line,
  };
}

} // namespace paceline
