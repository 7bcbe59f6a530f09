#include "workflows/test.hpp"

#include "base/file_lock.hpp"
#include "base/interrupt.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/run.hpp"
#include "diagnose/diagnose.hpp"
#include "formats/conformance_case.hpp"
#include "plan/suite_file.hpp"
#include "report/views/case_parts.hpp"
#include "workflows/update_config.hpp"

namespace paceline {
namespace {

struct TestArguments {
  Strings paths;
  Strings configs;
  std::string suite;
  std::string device;
  RunOptions shared;
  TestSettings settings;
  std::optional<Duration> timeout;
  bool update_config = false;
  bool diff = false;
  bool accept_new_failures = false;
};

struct Inputs {
  fs::path folder;
  std::vector<ConformanceConfig> configs;
};

// In `--config a.json b.json`, all but the first arrive as arguments.
Result<Inputs> inputs_of(const TestArguments& arguments) {
  Strings files = arguments.configs;
  Strings folders;
  for (const std::string& path : arguments.paths) {
    (is_file(path) ? files : folders).push_back(path);
  }
  if (folders.size() != 1 || !is_folder(folders.front())) {
    const auto missing =
      std::ranges::find_if_not(folders, [](const std::string& path) { return is_folder(path); });
    return missing != folders.end()
             ? bad_input("{} does not exist", *missing)
             : bad_input("name one folder of cases, such as iree-test-suites/onnx_ops");
  }
  const std::string from_environment = files.empty() ? get_env("IREE_TEST_CONFIG_FILES").value_or("") : "";
  for (const std::string_view file : split_words(from_environment, ";")) {
    files.emplace_back(file);
  }
  if (files.empty()) {
    return bad_input("name a config with --config; IREE's are in tests/external/iree-test-suites/onnx_ops");
  }
  Inputs inputs{absolute_path(folders.front())};
  for (const std::string& file : files) {
    ConformanceConfig config = TRY(read_conformance_config(file));
    if (std::ranges::find(inputs.configs, config.name(), &ConformanceConfig::name) != inputs.configs.end()) {
      return bad_input("two configs are called {}, so their cases would have the same ids; rename one",
                       config.name());
    }
    inputs.configs.push_back(std::move(config));
  }
  return inputs;
}

std::vector<TestCase> cases_of(const Inputs& inputs, const Strings& filters, Strings& warnings) {
  const std::vector<fs::path> folders = find_conformance_cases(inputs.folder);
  std::vector<TestCase> cases;
  for (const ConformanceConfig& config : inputs.configs) {
    const fs::path root = suite_root(config, inputs.folder);
    for (const fs::path& folder : folders) {
      const fs::path path =
        folder == inputs.folder ? folder.filename() : folder.lexically_relative(inputs.folder);
      const TestCase test{&config, folder, path.string(), folder.lexically_relative(root).string()};
      if (passes_filters(filters, test.id()) || passes_filters(filters, test.path) ||
          has(filters, test.name)) {
        cases.push_back(test);
      }
    }
    Strings stale;
    for (const auto& [name, lists] : config.listed) {
      const bool is_exact = fs::path(name).lexically_normal() == name && !name.ends_with('/');
      append(stale, is_exact && is_conformance_case(root / name) ? Strings{} : Strings{name});
    }
    if (!stale.empty()) {
      // So many mean that only a part of the suite is here.
      const std::size_t longest = stale.size() > 30 ? 200 : 2000;
      warnings.push_back(fmt::format("{} lists {} with no case: {}", config.file.filename().string(),
                                     count_of(stale.size(), "name"), shorten(join(stale, ", "), longest)));
    }
  }
  return cases;
}

Result<> show_diff(const FileEdit& edit, bool on_stdout, Console& console) {
  const std::string name = display_path(edit.file);
  const ProcessResult diff =
    TRY(run_process({.argv = {"diff", "-u", "--label", name, "--label", name,
                              is_file(edit.file) ? edit.file.string() : "/dev/null", "-"},
                     .input = edit.after,
                     .capture_limit = 4 * (edit.before.size() + edit.after.size() + 1000)}));
  if (!on_stdout) {
    console.note(diff.out);
    return {};
  }
  return console.print(diff.out);
}

Result<> update_configs(const TestArguments& arguments, const Inputs& inputs,
                        const std::vector<TestCase>& cases, const Record& record, Console& console) {
  for (const ConformanceConfig& config : inputs.configs) {
    const Fd lock =
      TRY(lock_file(config.file.parent_path(), LockMode::exclusive)); // shards may finish together
    const ConfigUpdate update =
      TRY(plan_update(config.file, cases, record,
                      arguments.accept_new_failures ? NewFailures::accepted : NewFailures::left_out));
    for (const FileEdit& edit : update.edits) {
      if (!arguments.diff) {
        std::error_code ignored;
        TRY(write_file(fs::weakly_canonical(edit.file, ignored), edit.after));
        console.note("updated " + display_path(edit.file));
      } else {
        TRY(show_diff(edit, arguments.shared.work.format == ReportFormat::text, console));
      }
    }
    if (update.edits.empty()) {
      console.note(display_path(config.file) + " needs no change");
    }
    if (!update.hangs.empty()) {
      console.warn("these hang, and go to a skip list: " + join(update.hangs, ", "));
    }
    if (!update.left_out.empty()) {
      console.warn(fmt::format("--accept-new-failures would also list {}", list_ids(update.left_out)));
    }
  }
  return {};
}

Result<ExitCode> test(TestArguments arguments, Console& console) {
  const bool updates = arguments.update_config || arguments.diff;
  if (updates && (arguments.settings.ignore_xfails || arguments.settings.judges != Judges::stock_tool)) {
    return bad_input("a config cannot be updated with --ignore-xfails or --strict, whose outcomes are not "
                     "those of the upstream harness");
  }
  if (updates && arguments.shared.subject.flags != Flags()) {
    console.warn("the lists will describe this run, whose --flag and --run-flag are not in the config");
  }
  if (arguments.accept_new_failures && !updates) {
    return bad_input("--accept-new-failures goes with --update-config or --diff");
  }
  RunOptions& shared = arguments.shared;
  Settings& settings = shared.work.settings;
  settings.compile_timeout = arguments.timeout.value_or(settings.compile_timeout);
  settings.run_timeout = arguments.timeout.value_or(settings.run_timeout);
  arguments.settings.flags = shared.subject.flags;

  if (!arguments.device.empty()) {
    const std::vector<DeviceSpec> devices =
      all_devices(TRY(read_suite(arguments.suite.empty() ? k_default_suite : arguments.suite)));
    TRY(at("--device", check_known("device", arguments.device, names_in(devices))));
    arguments.settings.device = *find_named(devices, arguments.device);
  }
  const Inputs inputs = TRY(inputs_of(arguments));
  Strings warnings;
  std::vector<TestCase> cases = cases_of(inputs, shared.subject.selection.filters, warnings);
  if (cases.empty()) {
    return fail(ErrorKind::nothing_selected,
                "no case is selected below {}; a case is a folder with run_module_io_flags.txt, and a filter "
                "matches its whole id, as in '*conv*'",
                display_path(inputs.folder));
  }
  const Plan plan{.shard = TRY(keep_shard(cases, shared.subject))};
  const auto cache = TRY(open_cache(shared.work.cache_dir, console));
  const Toolchain toolchain =
    TRY(find_toolchain(shared.toolchain, "", {true, !arguments.settings.skip_all_runs}, *cache, console));
  if (is_below(absolute_path(shared.work.out.empty() ? k_runs_folder : shared.work.out), inputs.folder)) {
    return bad_input("the results would land inside {}; name another folder with --out",
                     display_path(inputs.folder));
  }
  const auto workspace = TRY(Workspace::open(RecordKind::test, shared.work, {}, *cache, console));
  describe_run(workspace->record(), plan, toolchain, shared.work);
  workspace->record().warnings = warnings;
  Strings ids(cases.size());
  std::ranges::transform(cases, ids.begin(), &TestCase::id);
  TRY(workspace->run(
    ids, [&] { run_tests({cases, toolchain, arguments.settings}, workspace->env(), workspace->sink()); }));
  const ExitCode code = TRY(workspace->finish(cases.size()));
  if (updates && interrupt_signal() == 0) {
    TRY(update_configs(arguments, inputs, cases, workspace->record(), console));
  }
  return code;
}

} // namespace

Subcommand test_command() {
  const auto arguments = std::make_shared<TestArguments>();
  RunOptions& shared = arguments->shared;
  TestSettings& settings = arguments->settings;
  shared.work.settings.compile_timeout = shared.work.settings.run_timeout = 30s;
  return {
    .name = "test",
    .summary = "Run the conformance cases of iree-test-suites, and keep their lists of expected failures",
    .examples = {"paceline test iree-test-suites/onnx_ops --config cpu.json",
                 "paceline test onnx_ops --config cpu.json --filter '*conv*' --diff"},
    .groups =
      {{"Arguments", {{"dir", "DIR", "The folder with the cases", add_text(arguments->paths), Repeat::many}}},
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
          {"--history", "FILE", "Add the outcomes to this history file", set_text(shared.work.history)},
        }},
       {"Keeping the lists",
        {
          {"--update-config", "", "Edit the configs to agree with this run",
           set_true(arguments->update_config)},
          {"--diff", "", "Show those edits, and make none", set_true(arguments->diff)},
          {"--accept-new-failures", "", "List new failures as expected too",
           set_true(arguments->accept_new_failures)},
        }},
       only(selection_options(shared.subject), {"--filter", "--shard", "--shard-costs"}),
       only(flag_options(shared.subject.flags), {"--flag", "--run-flag"}),
       only(toolchain_options(shared.toolchain), {"--iree", "--compiler", "--runtime"}),
       slurm_options(shared.work),
       resource_options(shared.work),
       output_options(shared.work)},
    .run = [arguments](Console& console) { return test(*arguments, console); },
  };
}

} // namespace paceline
