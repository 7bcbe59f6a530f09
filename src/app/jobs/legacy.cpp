#include "app/jobs/legacy.hpp"

#include "app/revision.hpp"
#include "app/tarball.hpp"
#include "legacy/artifacts.hpp"
#include "legacy/run.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace paceline {
namespace {

Result<Plan> plan_to_export(const LegacyExportOptions& options, LegacyKind kind, Progress& progress) {
  SubjectOptions subject;
  subject.selection.presets = options.presets.value_or(Strings());
  subject.selection.devices = options.devices.value_or(Strings());
  Plan plan = TRY(load_subject(options.suite, subject, progress)).plan;
  // An empty list selects nothing, as CI jobs that compute theirs expect.
  if (options.presets == Strings() || options.devices == Strings()) {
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
      progress.warn(fmt::format("the old format cannot say how {} is reached; start `legacy run` there",
                                spec.device.name));
    }
  }
  return plan;
}

Result<> check_options(const LegacyRunOptions& options) {
  for (const auto& [value, option] : {std::pair(&options.artifacts, "--e2e_test_artifacts_dir"),
                                      {&options.config, "--execution_benchmark_config"},
                                      {&options.selection.device, "--target_device_name"},
                                      {&options.tools, "--normal_benchmark_tool_dir"}}) {
    if (value->empty()) {
      return bad_input("{} is required", option);
    }
  }
  const bool is_traced = !options.traced_tools.empty();
  if (is_traced == options.capture_tool.empty() || is_traced == options.tarball.empty()) {
    return bad_input(
      "give all of --traced_benchmark_tool_dir, --trace_capture_tool and --capture_tarball, or none");
  }
  return {};
}

Result<Runtime> runtime_of(const LegacyRunOptions& options, Store& cache, Progress& progress) {
  const fs::path folder = absolute_path(options.tools);
  const fs::path tool = folder / "iree-benchmark-module";
  auto found = find_runtime(folder.string(), cache, progress);
  if (!found && !is_file(tool)) {
    return bad_input("--normal_benchmark_tool_dir: {} has no iree-benchmark-module", display_path(folder));
  }
  // Old tool archives may lack iree-run-module. It is only queried here, so the benchmark tool can replace
  // it.
  Runtime runtime = found.value_or(Runtime{.run_module = tool, .benchmark_module = tool});
  if (options.traced_tools.empty()) {
    return runtime;
  }
  TRY(at("--traced_benchmark_tool_dir", use_traced_tools(runtime, options.traced_tools)));
  if (!has_tracy(runtime.traced_benchmark_module)) {
    return bad_input("--traced_benchmark_tool_dir: {} is not built with Tracy",
                     display_path(runtime.traced_benchmark_module));
  }
  runtime.capture_tool = absolute_path(options.capture_tool);
  if (!is_file(runtime.capture_tool)) {
    return bad_input("--trace_capture_tool: there is no file {}", options.capture_tool);
  }
  return runtime;
}

// Empty if logs and captures need not outlast the command.
Result<fs::path> lasting_folder(const LegacyRunOptions& options) {
  if (!options.work_folder.empty() || !options.no_clean) {
    return options.work_folder;
  }
  // The old scripts used this fixed name. It is predictable, so check that no one else has created the
  // folder.
  fs::path folder = fs::path(get_env("TMPDIR").value_or("/tmp")) / "iree-benchmarks";
  TRY(make_folder(folder));
  if (struct stat status{};
      ::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid()) {
    return bad_input("{} is a link or another user's; name a folder of your own with --tmp_dir",
                     folder.string());
  }
  return folder;
}

Result<LegacyArtifacts> build_plan(const Plan& plan, const LegacyExportOptions& options, LegacyKind kind,
                                   Progress& progress) {
  const auto cache = TRY(open_cache(options.work.cache_dir, progress));
  const Toolchain toolchain =
    TRY(find_toolchain(options.toolchain, plan.iree, {.compiler = true}, *cache, progress));
  const TempFolder scratch = TRY(cache->scratch());
  const auto out = TRY(OutputFolder::open(scratch.path(), {}));
  Env env(*cache, *cache, *out, progress, options.work.settings);
  const fs::path folder = options.artifacts.empty() ? fs::path() : absolute_path(options.artifacts);
  return build_legacy_artifacts(plan.cases, toolchain, kind, folder, env);
}

} // namespace

Result<LegacyConclusion> export_legacy_config(const LegacyExportOptions& options, LegacyKind kind,
                                              Progress& progress) {
  const Plan plan = TRY(plan_to_export(options, kind, progress));
  LegacyArtifacts built{.cases = plan.cases};
  if (std::ranges::any_of(
        plan.cases, [&](const Case& spec) { return !options.artifacts.empty() || needs_preparing(spec); })) {
    built = TRY(build_plan(plan, options, kind, progress));
  }
  return LegacyConclusion{kind == LegacyKind::execution ? execution_config(built.cases, options.shard_counts)
                                                        : compilation_config(built.cases),
                          std::move(built.results)};
}

Result<LegacyConclusion> run_legacy_config(const LegacyRunOptions& options, Progress& progress) {
  TRY(check_options(options));
  const std::vector<LegacyDevice> devices = TRY(read_execution_config(options.config));
  const std::vector<LegacyRun> runs = TRY(select_runs(devices, options.selection));
  const auto cache = TRY(open_cache(options.work.cache_dir, progress));
  const Runtime runtime = TRY(runtime_of(options, *cache, progress));
  const TempFolder scratch = TRY(cache->scratch());
  const fs::path lasting = TRY(lasting_folder(options));
  const auto out = TRY(OutputFolder::open(lasting.empty() ? scratch.path() : lasting, {}));
  Env env(*cache, *cache, *out, progress, options.work.settings);

  const LegacyRunSettings settings{.artifacts = resolve_location(options.artifacts, absolute_path(".")),
                                   .tools = options.tools,
                                   .gpu_id = options.host.gpu_id,
                                   .min_seconds = options.min_seconds,
                                   .capture = !options.tarball.empty(),
                                   .keep_going = options.keep_going};
  LegacyFindings findings = TRY(run_legacy(env, {.runtime = runtime}, runs, settings));
  for (const CaseResult& result : findings.cases) {
    if (options.verbose && !result.commands.empty()) {
      progress.note(join(result.commands, "\n"));
    }
  }
  const std::string commit = find_revision("", ".", runtime.version.number).id;
  LegacyConclusion conclusion{legacy_results(std::move(findings.results), options.host, commit),
                              std::move(findings.cases), lasting};
  TRY(out->finish());
  if (settings.capture) {
    conclusion.packed = pack_folder(out->path() / k_legacy_captures, options.tarball);
  }
  return conclusion;
}

} // namespace paceline
