#include "cli/commands/legacy.hpp"

#include "cli/commands/commands.hpp"
#include "cli/options/subject_options.hpp"
#include "cli/options/toolchain_options.hpp"
#include "cli/options/work_options.hpp"
#include "cli/present.hpp"
#include "legacy/commands.hpp"

namespace paceline {
namespace {

Result<Strings> parse_names(std::string_view text) {
  const auto names = split_words(text, ", ");
  return Strings(names.begin(), names.end());
}

Subcommand export_command(LegacyKind kind) {
  const auto arguments = std::make_shared<LegacyExportOptions>();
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
    .run = [arguments, kind](Console& console) -> Result<ExitCode> {
      return present(TRY(export_legacy_config(*arguments, kind, console)), arguments->output, console);
    },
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
