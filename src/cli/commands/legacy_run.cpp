#include "app/revision.hpp"
#include "app/tarball.hpp"
#include "cli/commands/legacy.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/workspace.hpp"
#include "diagnose/diagnose.hpp"
#include "legacy/run.hpp"
#include "legacy/selection.hpp"
#include "stages/shared/device_pool.hpp"

namespace paceline {
namespace {

struct LegacyRunArguments {
  std::string config;
  std::string artifacts;
  LegacySelection selection;
  std::string tools;
  std::string traced_tools;
  std::string capture_tool;
  std::string tarball;
  std::string output;
  std::string work_folder;
  LegacyHost host;
  double min_seconds = 0;
  bool keep_going = false;
  bool no_clean = false;
  bool verbose = false;
  WorkOptions work;
};

Result<> check_arguments(const LegacyRunArguments& arguments) {
  for (const auto& [value, option] : {std::pair(&arguments.artifacts, "--e2e_test_artifacts_dir"),
                                      {&arguments.config, "--execution_benchmark_config"},
                                      {&arguments.selection.device, "--target_device_name"},
                                      {&arguments.tools, "--normal_benchmark_tool_dir"}}) {
    if (value->empty()) {
      return bad_input("{} is required", option);
    }
  }
  const bool is_traced = !arguments.traced_tools.empty();
  if (is_traced == arguments.capture_tool.empty() || is_traced == arguments.tarball.empty()) {
    return bad_input(
      "give all of --traced_benchmark_tool_dir, --trace_capture_tool and --capture_tarball, or none");
  }
  return {};
}

Result<Runtime> runtime_of(const LegacyRunArguments& arguments, Store& cache, Console& console) {
  const fs::path folder = absolute_path(arguments.tools);
  const fs::path tool = folder / "iree-benchmark-module";
  auto found = find_runtime(folder.string(), cache, console);
  if (!found && !is_file(tool)) {
    return bad_input("--normal_benchmark_tool_dir: {} has no iree-benchmark-module", display_path(folder));
  }
  // The old archives of tools may lack iree-run-module, which is only asked what it knows.
  Runtime runtime = found.value_or(Runtime{.run_module = tool, .benchmark_module = tool});
  if (arguments.traced_tools.empty()) {
    return runtime;
  }
  TRY(at("--traced_benchmark_tool_dir", use_traced_tools(runtime, arguments.traced_tools)));
  if (!has_tracy(runtime.traced_benchmark_module)) {
    return bad_input("--traced_benchmark_tool_dir: {} is not built with Tracy",
                     display_path(runtime.traced_benchmark_module));
  }
  runtime.capture_tool = absolute_path(arguments.capture_tool);
  if (!is_file(runtime.capture_tool)) {
    return bad_input("--trace_capture_tool: there is no file {}", arguments.capture_tool);
  }
  return runtime;
}

// Empty if logs and captures need not outlast the command.
fs::path lasting_folder(const LegacyRunArguments& arguments) {
  if (!arguments.work_folder.empty()) {
    return arguments.work_folder;
  }
  return arguments.no_clean ? fs::path(get_env("TMPDIR").value_or("/tmp")) / "iree-benchmarks" : fs::path();
}

Result<ExitCode> run_config(const LegacyRunArguments& arguments, Console& console) {
  TRY(check_arguments(arguments));
  const std::vector<LegacyDevice> devices = TRY(read_execution_config(arguments.config));
  const std::vector<LegacyRun> runs = TRY(select_runs(devices, arguments.selection));
  const auto cache = TRY(open_cache(arguments.work.cache_dir, console));
  const Runtime runtime = TRY(runtime_of(arguments, *cache, console));
  const TempFolder scratch = TRY(cache->scratch());
  const fs::path lasting = lasting_folder(arguments);
  const auto out = TRY(OutputFolder::open(lasting.empty() ? scratch.path() : lasting, {}));
  Env env(*cache, *cache, *out, console, arguments.work.settings);

  const LegacyRunSettings settings{.artifacts = resolve_location(arguments.artifacts, absolute_path(".")),
                                   .tools = arguments.tools,
                                   .gpu_id = arguments.host.gpu_id,
                                   .min_seconds = arguments.min_seconds,
                                   .capture = !arguments.tarball.empty(),
                                   .keep_going = arguments.keep_going};
  LegacyFindings findings = TRY(run_legacy(env, {.runtime = runtime}, runs, settings));
  for (const CaseResult& result : findings.cases) {
    if (arguments.verbose && !result.commands.empty()) {
      console.note(join(result.commands, "\n"));
    }
  }
  const ExitCode code = report_failures(std::move(findings.cases), lasting, console);
  const std::string commit = find_revision("", ".", runtime.version.number).id;
  TRY(write_output(arguments.output,
                   legacy_results(std::move(findings.results), arguments.host, commit).dump(), console));
  if (settings.capture) {
    TRY(pack_folder(out->path() / k_legacy_captures, arguments.tarball));
  }
  return code;
}

Option refused(const char* names, const char* cure) {
  return {names, "", cure, [cure](const std::string& /*text*/) -> Result<> {
            return bad_input("it is not supported. {}", cure);
          }};
}

std::vector<OptionGroup> old_options(LegacyRunArguments& arguments) {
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
  const auto arguments = std::make_shared<LegacyRunArguments>();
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
    .run = [arguments](Console& console) { return run_config(*arguments, console); },
  };
}

} // namespace paceline
