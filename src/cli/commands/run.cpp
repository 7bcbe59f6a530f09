#include "cli/commands/run.hpp"

#include "app/revision.hpp"
#include "cli/commands/commands.hpp"
#include "history/analysis.hpp"
#include "history/history_file.hpp"
#include "stages/shared/device_pool.hpp"
#include "stats/steps.hpp"
#include "workflows/build.hpp"

namespace paceline {

namespace {

// A history that is not there yet is an empty one.
Result<Timeline> timeline_in(const fs::path& file) {
  if (!is_file(file)) {
    return Timeline();
  }
  Database history = TRY(open_history(file, IfMissing::fail));
  return read_timeline(history, {});
}

} // namespace

std::vector<CaseStart> starts_of(const Plan& plan, const Toolchain& toolchain) {
  std::map<std::string, const CaseResult*> built;
  for (std::size_t i = 0; plan.built && i < plan.built->cases.size(); ++i) {
    built[plan.built->cases[i].id] = &plan.built->cases[i];
  }
  std::vector<CaseStart> starts;
  starts.reserve(plan.cases.size());
  for (const Case& spec : plan.cases) {
    CaseStart& start = starts.emplace_back(CaseStart{spec, toolchain});
    if (const auto earlier = built.find(spec.id()); earlier != built.end()) {
      start.built = *earlier->second;
    }
  }
  return starts;
}

ToolchainRecord toolchain_record(const Plan& plan, const Toolchain& toolchain) {
  ToolchainRecord record = toolchain_record_of(toolchain);
  if (const auto builder = plan.built ? plan.built->toolchains.head : std::nullopt;
      builder && !builder->version.empty()) {
    record.version = builder->version;
    record.commit = builder->commit;
  }
  return record;
}

void describe_run(Record& record, const Plan& plan, const Toolchain& toolchain, const WorkOptions& options) {
  const ToolchainRecord& head = record.toolchains.head.emplace(toolchain_record(plan, toolchain));
  record.shard = plan.shard;
  record.revision = plan.built && options.revision.empty()
                      ? plan.built->revision
                      : find_revision(options.revision, plan.folder, head.version);
}

Result<ExitCode> run_plan(const Plan& plan, const RunOptions& options, Store& cache, Console& console) {
  WorkOptions work = options.work;
  const std::string history = work.history.empty() ? plan.history : work.history;
  if (options.against_history && history.empty()) {
    return bad_input("--against-history needs --history FILE, or `history` in the suite");
  }
  work.history = options.no_store ? "" : history;
  const Toolchain toolchain =
    TRY(find_toolchain(options.toolchain, plan.iree, needs_of(plan.cases), cache, console));
  const auto workspace =
    TRY(Workspace::open(RecordKind::run, work, locations_in(plan.cases), cache, console));
  describe_run(workspace->record(), plan, toolchain, work);
  RunRequest request{.cases = starts_of(plan, toolchain),
                     .gates = plan.gates,
                     .shards = plan.shard.value_or(ShardRecord()).count};
  if (options.against_history && work.slurm_shards == 0) {
    request.history = TRY(timeline_in(history));
  }
  Strings ids(plan.cases.size());
  std::ranges::transform(plan.cases, ids.begin(), &Case::id);
  TRY(workspace->run(ids, [&] { run_cases(std::move(request), workspace->env(), workspace->sink()); }));
  return workspace->finish(ids.size());
}

Subcommand run_command() {
  const auto options = std::make_shared<RunOptions>();
  const auto name = std::make_shared<std::string>();
  const OptionGroup tracing{
    "Instrumenting",
    {
      trace_option(options->subject),
      {"--capture-tarball", "FILE", "Pack the full traces, as in traces.tar.gz; implies --trace full",
       set_text(options->work.capture_tarball)},
      {"--trace-cost", "", "Measure what profiling and tracing cost",
       set_true(options->work.settings.trace_cost)},
      sanitize_option(options->work),
    }};
  return {
    .name = "run",
    .summary = "Compile, verify and time models, and list their kernels",
    .examples = {"paceline run model.mlir --target O3 --reference O0 --device local-sync",
                 "paceline run model.onnx --reference onnxruntime",
                 "paceline run suite.toml --preset pr --iree 3.11.0 --json"},
    .groups = {subject_argument(*name),
               toolchain_options(options->toolchain),
               model_options(options->subject),
               flag_options(options->subject.flags),
               selection_options(options->subject),
               measuring_options(options->work),
               tracing,
               {"History",
                {history_option(options->work.history),
                 {"--against-history", "", "Fail a case that is slower than its history allows",
                  set_true(options->against_history)},
                 {"--no-store", "", "Do not add this run to the history", set_true(options->no_store)}}},
               slurm_options(options->work),
               resource_options(options->work),
               output_options(options->work)},
    .run = [options, name](Console& console) -> Result<ExitCode> {
      if (!options->work.capture_tarball.empty() && !options->subject.trace) {
        options->subject.trace = TraceLevel::full;
      }
      const Plan plan = TRY(load_plan(*name, options->subject, console));
      const auto cache = TRY(open_cache(options->work.cache_dir, console));
      return run_plan(plan, *options, *cache, console);
    },
  };
}

} // namespace paceline
