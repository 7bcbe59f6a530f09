#include "app/jobs/run.hpp"

#include "base/hash.hpp"
#include "history/history_file.hpp"
#include "record/bundle.hpp"
#include "workflows/build.hpp"
#include "workflows/run.hpp"

namespace paceline {
namespace {

// A history that is not there yet is an empty one.
Result<Timeline> timeline_in(const fs::path& file, const std::string& branch) {
  if (!is_file(file)) {
    return Timeline();
  }
  Database history = TRY(open_history(file, IfMissing::fail));
  return read_timeline(history, {.own_branch = branch});
}

TuneSettings tune_settings(const RunOptions& options, const Plan& plan) {
  // Options that `compare` lacks, or that would start a search of its own there.
  static const Strings own{"--trade-accuracy", "--trace-cost",    "--sanitize",
                           "--try-flag",       "--search-budget", "--explain"};
  Strings arguments = words_up_to(Scope::method, options.work.command_line);
  std::erase_if(arguments, [](const std::string& word) { return has(own, word.substr(0, word.find('='))); });
  const bool is_selected = !options.subject.selection.filters.empty() || options.subject.shard;
  return {.extra_switches = options.explain.extra_switches,
          .budget = options.explain.budget,
          .trades_accuracy = options.trades_accuracy,
          .compare_arguments = std::move(arguments),
          .has_other_cases = plan.cases.size() > 1 || is_selected};
}

} // namespace

Result<Conclusion> run_subject(const Subject& subject, const RunOptions& options, Progress& progress) {
  const Plan& plan = subject.plan;
  const auto cache = TRY(open_cache(options.work.cache_dir, progress));
  WorkOptions work = options.work;
  const std::string history = work.history.empty() ? plan.history : work.history;
  if (options.against_history && history.empty()) {
    return bad_input("--against-history needs --history FILE, or `history` in the suite");
  }
  work.history = options.no_store ? "" : history;
  const Toolchain toolchain =
    TRY(find_toolchain(options.toolchain, plan.iree, needs_of(plan.cases), *cache, progress));
  const auto workspace = TRY(Workspace::open(options.tunes ? RecordKind::tune : RecordKind::run, work,
                                             locations_in(plan.cases), *cache, progress));
  describe_run(workspace->record(), subject, toolchain, work);
  RunRequest request{.cases = starts_of(subject, toolchain),
                     .gates = plan.gates,
                     .shards = plan.shard.value_or(ShardRecord()).count,
                     .explain = options.explain,
                     .before_explaining = [&] { workspace->show_so_far(); }};
  if (options.tunes) {
    request.tuning = tune_settings(options, plan);
  }
  if (options.against_history && work.slurm_shards == 0) {
    request.history = TRY(timeline_in(history, workspace->record().revision.branch));
  }
  const Strings ids = ids_of(plan.cases);
  TRY(workspace->run(ids, [&] { run_cases(std::move(request), workspace->env(), workspace->sink()); }));
  return workspace->finish(ids.size());
}

Result<Conclusion> build_bundle(const std::string& name, const RunOptions& options, Progress& progress) {
  if (options.work.out.empty()) {
    return bad_input("say where the bundle goes, as in --out bundle");
  }
  const Subject subject = TRY(load_subject(name, options.subject, progress));
  const Plan& plan = subject.plan;
  if (subject.built) {
    return bad_input("{} is a bundle already; name a suite or a model", name);
  }
  const auto cache = TRY(open_cache(options.work.cache_dir, progress));
  const Toolchain toolchain = TRY(find_toolchain(
    options.toolchain, plan.iree, {.compiler = needs_of(plan.cases).compiler}, *cache, progress));
  const auto workspace =
    TRY(Workspace::open(RecordKind::build, options.work, locations_in(plan.cases), *cache, progress));
  describe_run(workspace->record(), subject, toolchain, options.work);

  Bundle bundle{.cpu = hash_text(cpu_identity()),
                .presets = plan.presets,
                .cases = build_cases({starts_of(subject, toolchain)}, workspace->env(), workspace->sink())};
  // The bundle file is written last, and only after a complete build, since it marks the folder as a bundle.
  return workspace->finish(plan.cases.size(), [&](const Record& built) -> Result<> {
    bundle.built = built;
    return workspace->env().out.write(k_bundle_file, TRY(bundle_to_text(bundle)));
  });
}

} // namespace paceline
