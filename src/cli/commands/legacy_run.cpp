#include "cli/commands/legacy.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"

namespace paceline {
namespace {

Option refused(const char* names, const char* cure) {
  return {names, "", cure, [cure](const std::string& /*text*/) -> Result<> {
            return bad_input("it is not supported. {}", cure);
          }};
}

std::vector<OptionGroup> old_options(LegacyRunOptions& arguments) {
  LegacySelection& selection = arguments.selection;
  return {
    {"Required",
     {
       {"--e2e_test_artifacts_dir", "DIR", "The folder or URL of the compiled modules",
        set_text(arguments.artifacts)},
       {"--execution_benchmark_config", "FILE", "The config of runs", set_text(arguments.config)},
       {"--target_device_name", "NAME", "The device of the config that this host is",
        set_text(selection.device)},
       {"--normal_benchmark_tool_dir", "DIR", "Holds a plain iree-benchmark-module",
        set_text(arguments.tools)},
     }},
    {"Tracing",
     {
       {"--traced_benchmark_tool_dir", "DIR", "Holds one that is built with Tracy",
        set_text(arguments.traced_tools)},
       {"--trace_capture_tool", "FILE", "iree-tracy-capture", set_text(arguments.capture_tool)},
       {"--capture_tarball", "FILE", "Where the captures go, as .tar.gz", set_text(arguments.tarball)},
     }},
    {"Selection",
     {
       {"--shard_index", "N", "Only this shard, from 0", set_parsed(selection.shard, parse_count)},
       {"--driver_filter_regex", "REGEX", "Matches the start of a driver, such as local-task",
        set_text(selection.driver)},
       {"--model_name_regex", "REGEX", "Matches the start of MODEL-TAG,TAG", set_text(selection.model)},
       {"--mode_regex", "REGEX", "Matches the start of the execution tags", set_text(selection.mode)},
     }},
    {"Control",
     {
       {"-o,--output", "FILE", "Where the results go (default: stdout)", set_text(arguments.output)},
       {"--benchmark_min_time", "SECONDS", "One repetition of this length, in place of 10",
        set_parsed(arguments.min_seconds, parse_amount)},
       {"--keep_going", "", "Go on after a benchmark fails", set_true(arguments.keep_going)},
       {"--verbose", "", "Print the commands that were run", set_true(arguments.verbose)},
       {"--tmp_dir", "DIR", "Keep logs and captures here", set_text(arguments.work_folder)},
       {"--no_clean", "", "Keep them in $TMPDIR/iree-benchmarks", set_true(arguments.no_clean)},
       {"--device_model", "NAME", "For the results (default: Unknown)", set_text(arguments.host.model)},
       {"--cpu_uarch", "NAME", "For the results", set_text(arguments.host.cpu_uarch)},
       {"--gpu_id", "ID", "The GPU to use (default: 0)", set_text(arguments.host.gpu_id)},
     }},
    {"Not supported",
     {
       refused("--pin_cpu_freq", "Set the CPU's governor before the run"),
       refused("--pin_gpu_freq", "Set the GPU's clocks before the run"),
       refused("--verify", "`paceline run` checks outputs"),
       refused("--compatible_only", "Choose with --target_device_name and the filters"),
       refused("--continue_from_previous", "Choose what is left with the filters"),
     }},
  };
}

} // namespace

Subcommand legacy_run_command() {
  const auto arguments = std::make_shared<LegacyRunOptions>();
  arguments->work.settings.run_timeout = 30min; // one process does all the repetitions
  std::vector<OptionGroup> groups = old_options(*arguments);
  std::ranges::transform(groups, groups.begin(), with_dashed_names);
  groups.push_back(
    only(resource_options(arguments->work), {"--run-timeout", "--memory-limit", "--cache-dir"}));
  return {
    .name = "run",
    .summary = "Run a config with the options and the results file of run_benchmarks_on_linux.py",
    .examples =
      {"paceline legacy run --e2e_test_artifacts_dir artifacts --execution_benchmark_config config.json \\\n"
       "    --target_device_name local --normal_benchmark_tool_dir build/tools -o results.json"},
    .groups = std::move(groups),
    .run = [arguments](Console& console) -> Result<ExitCode> {
      return present(TRY(run_legacy_config(*arguments, console)), arguments->output, console);
    },
  };
}

} // namespace paceline
