#include "app/jobs/compare.hpp"

#include "formats/stored_results.hpp"
#include "plan/pairing.hpp"
#include "record/bundle.hpp"
#include "record/comparison.hpp"

namespace paceline {
namespace {

std::vector<Metric> metrics_of(const CompareOptions& options) {
  return options.metrics.empty() ? std::vector{Metric::latency} : options.metrics;
}

bool is_stored(const fs::path& subject) {
  return ending_of(subject) == ".json" ||
         (is_file(subject / k_record_file) && !is_file(subject / k_bundle_file) &&
          !is_file(subject / k_default_suite));
}

Result<Conclusion> compare_stored(const CompareOptions& options, Store& cache, Progress& progress) {
  if (options.subjects.size() != 2 || !std::ranges::all_of(options.subjects, is_stored)) {
    return bad_input("stored results can be compared only with other stored results; name two such files");
  }
  if (options.shared.explain.enabled) {
    return bad_input("--explain runs experiments, so it needs models and not stored results");
  }
  const Record base = TRY(read_stored_results(options.subjects.front()));
  const Record head = TRY(read_stored_results(options.subjects.back()));
  Strings inputs(2);
  std::ranges::transform(options.subjects, inputs.begin(), [](const fs::path& path) {
    return absolute_path(is_folder(path) ? path / k_record_file : path).string();
  });
  const auto workspace =
    TRY(Workspace::open(RecordKind::compare, options.shared.work, inputs, cache, progress));
  const Settings& settings = workspace->env().settings;
  Record compared =
    TRY(compare_records(base, head, metrics_of(options), {settings.threshold, settings.margin}));
  Record& record = workspace->record();
  record.revision = compared.revision;
  record.toolchains = compared.toolchains;
  record.warnings = compared.warnings;
  record.shard = compared.shard;
  for (std::size_t i = 0; i < compared.cases.size(); ++i) {
    workspace->sink()(i, std::move(compared.cases[i]));
  }
  return workspace->finish(compared.cases.size() + (compared.complete ? 0 : 1));
}

Result<Subject> subject_of_side(const std::string& subject, SubjectOptions options, const SideOptions& side,
                                Progress& progress) {
  if (options.shard) {
    options.shard = Shard(); // the pairs are split, not the sides
  }
  options.flags = merge_flags(options.flags, side.flags);
  options.has_other_side = true;
  options.side_target = side.target;
  options.selection.targets = side.target.empty() ? options.selection.targets : Strings{side.target};
  options.selection.devices = side.device.empty() ? options.selection.devices : Strings{side.device};
  return load_subject(subject, options, progress);
}

Result<Toolchain> toolchain_of(const Plan& plan, ToolchainOptions options, const SideOptions& side,
                               Store& cache, Progress& progress) {
  options.iree = side.toolchain.empty() ? options.iree : side.toolchain;
  options.traced_runtime = side.traced_runtime.empty() ? options.traced_runtime : side.traced_runtime;
  return find_toolchain(options, plan.iree, needs_of(plan.cases), cache, progress);
}

// Kernels that are timed by one runtime for both sides cannot show a change of the runtime.
Result<> check_traced_runtimes(const Toolchain& base, const Toolchain& head, const CompareOptions& options,
                               Progress& progress) {
  if (!base.runtime || !head.runtime || base.runtime->benchmark_module == head.runtime->benchmark_module ||
      base.runtime->traced_benchmark_module.empty() ||
      base.runtime->traced_benchmark_module != head.runtime->traced_benchmark_module) {
    return {};
  }
  const char* const problem =
    "the sides have different runtimes but one traced runtime, which cannot show a change "
    "between them; give each its own, with --base-traced-runtime and --head-traced-runtime";
  if (has(options.metrics, Metric::kernel_time)) {
    return bad_input("{}", problem);
  }
  progress.warn(problem);
  return {};
}

// Leaves each side with only its cases of `pairs`, in their order.
void narrow_to(const std::vector<CasePair>& pairs, Plan& base, Plan& head) {
  base.cases.clear();
  head.cases.clear();
  for (const CasePair& pair : pairs) {
    if (pair.base) {
      base.cases.push_back(*pair.base);
    }
    if (pair.head) {
      head.cases.push_back(*pair.head);
    }
  }
}

// `bases` and `heads` are in the order of the pairs.
std::vector<StartPair> paired_starts(const std::vector<CasePair>& pairs, std::vector<CaseStart> bases,
                                     std::vector<CaseStart> heads) {
  std::vector<StartPair> starts;
  auto next_base = bases.begin();
  auto next_head = heads.begin();
  for (const CasePair& pair : pairs) {
    StartPair& start = starts.emplace_back();
    if (pair.base) {
      start.base = std::move(*next_base++);
    }
    if (pair.head) {
      start.head = std::move(*next_head++);
    }
  }
  return starts;
}

Result<Conclusion> compare_live(const CompareOptions& options, Store& cache, Progress& progress) {
  const RunOptions& shared = options.shared;
  const Strings names = options.subjects.empty() ? Strings{""} : options.subjects;
  Subject base = TRY(subject_of_side(names.front(), shared.subject, options.base, progress));
  Subject head = TRY(subject_of_side(names.back(), shared.subject, options.head, progress));
  std::vector<CasePair> pairs = pair_cases(base.plan.cases, head.plan.cases);
  const auto paired =
    std::ranges::count_if(pairs, [](const CasePair& pair) { return pair.base && pair.head; });
  if (paired == 0) {
    return fail(ErrorKind::nothing_selected, "the two sides have no case in common; for two targets or "
                                             "devices, name both, as in --base-target O0 --head-target O3");
  }
  if (const auto gap = unlike_parts(base.plan.shard, head.plan.shard);
      gap && std::cmp_less(paired, pairs.size())) {
    return bad_input("{}; build both bundles with the same --shard", *gap);
  }
  head.plan.shard = keep_shard(pairs, shared.subject.shard, TRY(shard_costs(shared.subject)));
  note_place_in_run(head, options.head.device.empty() ? shared.subject.selection : Selection());
  narrow_to(pairs, base.plan, head.plan);

  const Toolchain base_tools = TRY(toolchain_of(base.plan, shared.toolchain, options.base, cache, progress));
  const Toolchain head_tools = TRY(toolchain_of(head.plan, shared.toolchain, options.head, cache, progress));
  TRY(check_traced_runtimes(base_tools, head_tools, options, progress));
  Strings inputs = locations_in(base.plan.cases);
  append(inputs, locations_in(head.plan.cases));
  const auto workspace = TRY(Workspace::open(RecordKind::compare, shared.work, inputs, cache, progress));
  Record& record = workspace->record();
  describe_run(record, head, head_tools, shared.work);
  record.toolchains.base = toolchain_record(base, base_tools);

  const CompareRequest request{
    .cases = paired_starts(pairs, starts_of(base, base_tools), starts_of(head, head_tools)),
    .settings = {metrics_of(options), options.always_measure, shared.subject.trace.has_value(),
                 options.shared.explain},
    .paired = static_cast<std::size_t>(paired),
    .toolchains = record.toolchains,
    .toolchains_differ = options.base.toolchain != options.head.toolchain,
    .before_explaining = [&] { workspace->show_so_far(); }};
  TRY(workspace->run(ids_of(pairs), [&] { compare_cases(request, workspace->env(), workspace->sink()); }));
  return workspace->finish(pairs.size());
}

} // namespace

Result<Conclusion> compare_subjects(const CompareOptions& options, Progress& progress) {
  if (options.subjects.size() > 2) {
    return bad_input("name at most two subjects: base, and then head");
  }
  const auto cache = TRY(open_cache(options.shared.work.cache_dir, progress));
  if (std::ranges::any_of(options.subjects, is_stored)) {
    return compare_stored(options, *cache, progress);
  }
  return compare_live(options, *cache, progress);
}

} // namespace paceline
