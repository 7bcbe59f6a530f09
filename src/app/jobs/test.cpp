#include "app/jobs/test.hpp"

#include "base/file_lock.hpp"
#include "base/interrupt.hpp"
#include "formats/conformance_case.hpp"
#include "plan/file/suite_file.hpp"
#include "report/parts/case_parts.hpp"
#include "workflows/update_config.hpp"

namespace paceline {
namespace {

// In `--config a.json b.json`, all but the first arrive as arguments.
Result<TestInputs> inputs_of(const TestOptions& options) {
  Strings files = options.configs;
  Strings folders;
  for (const std::string& path : options.paths) {
    if (is_file(path)) {
      files.push_back(path);
    } else {
      folders.push_back(path);
    }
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
  TestInputs inputs{absolute_path(folders.front())};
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

std::vector<TestCase> cases_of(const TestInputs& inputs, const Strings& filters, Strings& warnings) {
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
      if (!is_exact || !is_conformance_case(root / name)) {
        stale.push_back(name);
      }
    }
    if (!stale.empty()) {
      // This many stale names mean that only a part of the suite is present, so the list is cut shorter.
      const std::size_t longest = stale.size() > 30 ? 200 : 2000;
      warnings.push_back(fmt::format("{} lists {} with no case: {}", config.file.filename().string(),
                                     count_of(stale.size(), "name"), shorten(join(stale, ", "), longest)));
    }
  }
  return cases;
}

Result<> check_consistent(const TestOptions& options, Progress& progress) {
  const bool updates = options.update_config || options.diff;
  if (updates && (options.settings.ignore_xfails || options.settings.judges != Judges::stock_tool)) {
    return bad_input("a config cannot be updated with --ignore-xfails or --strict, whose outcomes are not "
                     "those of the upstream harness");
  }
  if (updates && options.shared.subject.flags != Flags()) {
    progress.warn("the lists will describe this run, whose --flag and --run-flag are not in the config");
  }
  if (options.new_failures == NewFailures::accepted && !updates) {
    return bad_input("--accept-new-failures goes with --update-config or --diff");
  }
  return {};
}

Result<std::string> patch_for(const FileEdit& edit) {
  const std::string name = display_path(edit.file);
  const Command diff{.argv = {"diff", "-u", "--label", name, "--label", name,
                              is_file(edit.file) ? edit.file.string() : "/dev/null", "-"},
                     .input = edit.after,
                     .capture_limit = 4 * (edit.before.size() + edit.after.size() + 1000)};
  return TRY(run_process(diff)).out;
}

} // namespace

Result<std::string> update_configs(const TestOptions& options, const Tested& tested, Progress& progress) {
  std::string patch;
  if ((!options.update_config && !options.diff) || interrupt_signal() != 0) {
    return patch;
  }
  for (const ConformanceConfig& config : tested.inputs->configs) {
    std::optional<FolderLock> lock; // shards may finish together
    if (!options.diff) {
      lock.emplace(TRY(FolderLock::take(config.file.parent_path(), IfRefused::go_on)));
    }
    const ConfigUpdate update =
      TRY(plan_update(config.file, tested.cases, tested.conclusion.record, options.new_failures));
    for (const FileEdit& edit : update.edits) {
      if (options.diff) {
        patch += TRY(patch_for(edit));
      } else {
        TRY(rewrite_file(edit.file, edit.after));
        progress.note("updated " + display_path(edit.file));
      }
    }
    if (update.edits.empty()) {
      progress.note(display_path(config.file) + " needs no change");
    }
    if (!update.hangs.empty()) {
      progress.warn("these hang, and go to a skip list: " + join(update.hangs, ", "));
    }
    if (!update.left_out.empty()) {
      progress.warn(
        fmt::format("new failures were left off the lists; --accept-new-failures would also list {}",
                    list_ids(update.left_out)));
    }
  }
  return patch;
}

Result<Tested> test_folder(TestOptions options, Progress& progress) {
  TRY(check_consistent(options, progress));
  RunOptions& shared = options.shared;
  Settings& settings = shared.work.settings;
  settings.compile_timeout = options.timeout.value_or(settings.compile_timeout);
  settings.run_timeout = options.timeout.value_or(settings.run_timeout);
  options.settings.flags = shared.subject.flags;

  if (!options.device.empty()) {
    const std::vector<DeviceSpec> devices =
      all_devices(TRY(at("--device names a device of a suite",
                         read_suite(options.suite.empty() ? k_default_suite : options.suite))));
    TRY(at("--device", check_known("device", options.device, names_in(devices))));
    options.settings.device = *find_named(devices, options.device);
  }
  Tested tested;
  tested.inputs = std::make_unique<const TestInputs>(TRY(inputs_of(options)));
  const TestInputs& inputs = *tested.inputs;
  Strings warnings;
  std::vector<TestCase>& cases = tested.cases;
  cases = cases_of(inputs, shared.subject.selection.filters, warnings);
  if (cases.empty()) {
    return fail(ErrorKind::nothing_selected,
                "no case is selected below {}; a case is a folder with run_module_io_flags.txt, and a filter "
                "matches its whole id, as in '*conv*'",
                display_path(inputs.folder));
  }
  Subject subject;
  subject.plan.shard = keep_shard(cases, shared.subject.shard, TRY(shard_costs(shared.subject)));
  const auto cache = TRY(open_cache(shared.work.cache_dir, progress));
  const Toolchain toolchain = TRY(find_toolchain(
    shared.toolchain, "", {.compiler = true, .runtime = !options.settings.skip_all_runs}, *cache, progress));
  if (is_below(absolute_path(shared.work.out.empty() ? k_runs_folder : shared.work.out), inputs.folder)) {
    return bad_input("the results would land inside {}; name another folder with --out",
                     display_path(inputs.folder));
  }
  const auto workspace = TRY(Workspace::open(RecordKind::test, shared.work, {}, *cache, progress));
  describe_run(workspace->record(), subject, toolchain, shared.work);
  workspace->record().warnings = warnings;
  const TestRequest request{cases, toolchain, options.settings, shared.explain,
                            [&] { workspace->show_so_far(); }};
  TRY(workspace->run(ids_of(cases), [&] { run_tests(request, workspace->env(), workspace->sink()); }));
  tested.conclusion = workspace->finish(cases.size());
  return tested;
}

} // namespace paceline
