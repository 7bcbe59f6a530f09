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

// Returns how many trials got one.
Result<std::size_t> add_limits_from(const fs::path& file, Env& env, std::vector<CaseRun>& trials) {
  Timeline timeline;
  if (is_file(file)) {
    Database history = TRY(open_history(file, IfMissing::fail));
    timeline = TRY(read_timeline(history, {}));
  }
  std::map<std::pair<std::string, std::string>, std::vector<double>> earlier;
  for (const CaseHistory& history : timeline.cases) {
    earlier[{history.name, history.machine}] = runs_since_accepted(history, Metric::latency);
  }
  std::size_t count = 0;
  for (CaseRun& trial : trials) {
    // The machine is the device's.
    if (!attempt(env, trial, [&] { return check_device(env, trial); }) || trial.result.measured_on) {
      continue;
    }
    const std::string& machine = trial.result.machine;
    const std::vector<double>& runs = earlier[{trial.result.id, machine}];
    if (const auto limit = limit_from(runs)) {
      trial.spec.limits.push_back({Metric::latency, *limit, true});
      ++count;
    } else {
      const auto elsewhere = std::ranges::find_if(timeline.cases, [&](const CaseHistory& history) {
        return history.name == trial.result.id && history.machine != machine;
      });
      trial.warn(fmt::format("too little history for a limit: {} of {} runs on {}{}", runs.size(),
                             k_fewest_runs_for_limit, machine,
                             elsewhere != timeline.cases.end()
                               ? fmt::format("; those on {} do not count", elsewhere->machine)
                               : ""));
    }
  }
  return count;
}

} // namespace

std::vector<CaseRun> trials_of(const Plan& plan, const Toolchain& toolchain) {
  std::map<std::string, const CaseResult*> built;
  for (std::size_t i = 0; plan.built && i < plan.built->cases.size(); ++i) {
    built[plan.built->cases[i].id] = &plan.built->cases[i];
  }
  std::vector<CaseRun> trials;
  trials.reserve(plan.cases.size());
  for (const Case& spec : plan.cases) {
    const auto earlier = built.find(spec.id());
    trials.push_back(earlier != built.end() ? resume_built(spec, toolchain, *earlier->second)
                                            : CaseRun(spec, toolchain));
  }
  return trials;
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
  std::vector<CaseRun> trials = trials_of(plan, toolchain);
  Strings ids(plan.cases.size());
  std::ranges::transform(plan.cases, ids.begin(), &Case::id);
  std::size_t gates = plan.gates;
  if (options.against_history && work.slurm_shards == 0) {
    gates +=
      TRY(add_limits_from(history, workspace->env(), trials)) * plan.shard.value_or(ShardRecord()).count;
  }
  TRY(workspace->run(ids, [&] { run_cases(workspace->env(), trials, gates, workspace->sink()); }));
  return workspace->finish(trials.size());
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
