#include "cli/commands/legacy.hpp"

#include "cli/commands/commands.hpp"
#include "cli/commands/run.hpp"
#include "legacy/artifacts.hpp"
#include "legacy/commands.hpp"
#include "stages/shared/device_pool.hpp"

namespace paceline {
namespace {

struct ExportArguments {
  std::string suite;
  std::optional<Strings> presets;
  std::optional<Strings> devices;
  ShardCounts shard_counts;
  std::string output;
  std::string artifacts;
  ToolchainOptions toolchain;
  WorkOptions work;
};

Result<Strings> parse_names(std::string_view text) {
  const auto names = split_words(text, ", ");
  return Strings(names.begin(), names.end());
}

Result<Plan> plan_to_export(const ExportArguments& arguments, LegacyKind kind, Console& console) {
  SubjectOptions options;
  options.selection.presets = arguments.presets.value_or(Strings());
  options.selection.devices = arguments.devices.value_or(Strings());
  Plan plan = TRY(load_plan(arguments.suite, options, console));
  // An empty list selects nothing, as CI jobs that compute theirs expect.
  if (arguments.presets == Strings() || arguments.devices == Strings()) {
    plan.cases.clear();
  }
  std::erase_if(plan.cases, [](const Case& spec) { return spec.skip || spec.xfail; });
  std::map<std::string, std::string> modules; // by folder
  for (const Case& spec : plan.cases) {
    TRY(check_exportable(spec, kind));
    const std::string name = legacy_module_name(spec, kind);
    if (const auto other = modules.emplace(legacy_module_folder(name), name).first; other->second != name) {
      return bad_input("{} and {} would share a folder; rename a model or a target", other->second, name);
    }
    if (kind == LegacyKind::execution &&
        spec.device.transport != Transport{.cores = spec.device.transport.cores}) {
      console.warn(fmt::format("the old format cannot say how {} is reached; start `legacy run` there",
                               spec.device.name));
    }
  }
  return plan;
}

// Fills in what the suite leaves open, and removes the cases that fail.
Result<ExitCode> build_plan(Plan& plan, const ExportArguments& arguments, LegacyKind kind, Console& console) {
  const auto cache = TRY(open_cache(arguments.work.cache_dir, console));
  const Toolchain toolchain =
    TRY(find_toolchain(arguments.toolchain, plan.iree, {.compiler = true}, *cache, console));
  const TempFolder scratch = TRY(cache->scratch());
  const auto out = TRY(OutputFolder::open(scratch.path(), {}));
  Env env(*cache, *cache, *out, console, arguments.work.settings);
  const fs::path folder = arguments.artifacts.empty() ? fs::path() : absolute_path(arguments.artifacts);
  LegacyArtifacts built = TRY(build_legacy_artifacts(plan.cases, toolchain, kind, folder, env));
  plan.cases = std::move(built.cases);
  return report_failures(std::move(built.results), {}, console);
}

Result<ExitCode> export_config(const ExportArguments& arguments, LegacyKind kind, Console& console) {
  Plan plan = TRY(plan_to_export(arguments, kind, console));
  const bool builds = std::ranges::any_of(
    plan.cases, [&](const Case& spec) { return !arguments.artifacts.empty() || needs_preparing(spec); });
  const ExitCode code = builds ? TRY(build_plan(plan, arguments, kind, console)) : ExitCode::ok;
  const Json config = kind == LegacyKind::execution ? execution_config(plan.cases, arguments.shard_counts)
                                                    : compilation_config(plan.cases);
  TRY(write_output(arguments.output, config.dump(), console));
  return code;
}

Subcommand export_command(LegacyKind kind) {
  const auto arguments = std::make_shared<ExportArguments>();
  OptionGroup group{
    "Options",
    {
      {"--presets,--benchmark_presets", "A,B", "Only the cases of these presets of the suite",
       set_parsed(arguments->presets, parse_names)},
      {"--output", "FILE", "Where the config goes (default: stdout)", set_text(arguments->output)},
      {"--e2e_test_artifacts_dir", "DIR", "Also compile the modules into this folder",
       set_text(arguments->artifacts)},
    }};
  if (kind == LegacyKind::execution) {
    append(group.options,
           {
             {"--target_device_names", "A,B", "Only the cases of these devices",
              set_parsed(arguments->devices, parse_names)},
             {"--shard_count", "DEVICE=N,..", "Shards for each device, or for `default` (default: 1)",
              set_parsed(arguments->shard_counts, parse_shard_counts)},
           });
  }
  return {
    .name = std::string(name_of(kind)),
    .summary = fmt::format("Write a suite as {}-benchmark-config.json", name_of(kind)),
    .examples = {fmt::format(
      "paceline legacy export {} suite.toml --e2e_test_artifacts_dir artifacts --output config.json",
      name_of(kind))},
    .groups = {subject_argument(arguments->suite), with_dashed_names(group),
               only(toolchain_options(arguments->toolchain), {"--iree", "--compiler"}),
               only(resource_options(arguments->work),
                    {"-j,--jobs", "--compile-timeout", "--memory-limit", "--cache-dir"})},
    .run = [arguments, kind](Console& console) { return export_config(*arguments, kind, console); },
  };
}

struct DumpArguments {
  std::string execution;
  std::string compilation;
  std::string artifacts;
  std::string id;
};

Result<ExitCode> dump(const DumpArguments& arguments, Console& console) {
  if (arguments.execution.empty() && arguments.compilation.empty()) {
    return bad_input("name a config with --execution_benchmark_config or --compilation_benchmark_config");
  }
  const auto devices = arguments.execution.empty() ? std::vector<LegacyDevice>()
                                                   : TRY(read_execution_config(arguments.execution));
  const auto modules = arguments.compilation.empty() ? std::vector<LegacyModule>()
                                                     : TRY(read_compilation_config(arguments.compilation));
  const std::string text = dump_commands(devices, modules, arguments.artifacts, arguments.id);
  if (text.empty() && !arguments.id.empty()) {
    return fail(ErrorKind::nothing_selected, "no benchmark has the id {}", arguments.id);
  }
  TRY(console.print(text));
  return ExitCode::ok;
}

Subcommand dump_command() {
  const auto arguments = std::make_shared<DumpArguments>();
  return {
    .name = "dump-cmds",
    .summary = "Print the commands that import, compile and run each benchmark of a config",
    .examples = {"paceline legacy dump-cmds --execution_benchmark_config config.json"},
    .groups = {with_dashed_names(
      {"Options",
       {
         {"--execution_benchmark_config", "FILE", "A config of runs", set_text(arguments->execution)},
         {"--compilation_benchmark_config", "FILE", "A config of compilations",
          set_text(arguments->compilation)},
         {"--e2e_test_artifacts_dir", "DIR", "Goes in front of each path", set_text(arguments->artifacts)},
         {"--benchmark_id", "ID", "Only this benchmark", set_text(arguments->id)},
       }})},
    .run = [arguments](Console& console) { return dump(*arguments, console); },
  };
}

} // namespace

OptionGroup with_dashed_names(OptionGroup group) {
  for (Option& option : group.options) {
    const std::string names = option.names;
    for (const std::string_view name : split(names, ',')) {
      if (contains(name, "_")) {
        option.names += "," + replace_all(name, "_", "-");
      }
    }
  }
  return group;
}

Result<> write_output(const std::string& file, std::string_view text, Console& console) {
  if (file.empty()) {
    return console.print(text);
  }
  TRY(make_folder(absolute_path(file).parent_path()));
  return write_file(absolute_path(file), text);
}

ExitCode report_failures(std::vector<CaseResult> cases, const fs::path& logs, Console& console) {
  for (const CaseResult& result : cases) {
    if (const auto& failure = result.failure()) {
      const std::string log = failure->log && !logs.empty()
                                ? "\nthe tool's output is in " + display_path(logs / *failure->log)
                                : "";
      console.error(fmt::format("{}: {}{}", result.id, failure->message, log));
    }
  }
  return cases.empty() ? ExitCode::ok : exit_code_of(Record{.complete = true, .cases = std::move(cases)});
}

Subcommand legacy_command() {
  const Subcommand exports{
    .name = "export",
    .summary = "Write a suite as the configs of export_benchmark_config.py",
    .examples = {"paceline legacy export execution suite.toml --output config.json"},
    .children = {export_command(LegacyKind::execution), export_command(LegacyKind::compilation)},
  };
  return {
    .name = "legacy",
    .summary = "Read and write the files of IREE's benchmark scripts of 2024",
    .examples = {"paceline legacy export execution suite.toml", "paceline legacy run --help"},
    .children = {exports, dump_command(), legacy_run_command()},
  };
}

} // namespace paceline
