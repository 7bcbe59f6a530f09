#include "cli/commands/compare.hpp"

#include "cli/commands/commands.hpp"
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
  return subject.extension() == ".json" ||
         (is_file(subject / k_record_file) && !is_file(subject / k_bundle_file) &&
          !is_file(subject / k_default_suite));
}

Result<ExitCode> compare_stored(const CompareOptions& options, Store& cache, Console& console) {
  if (options.subjects.size() != 2 || !std::ranges::all_of(options.subjects, is_stored)) {
    return bad_input("stored results can be compared only with other stored results; name two such files");
  }
  if (options.explain.enabled) {
    return bad_input("--explain runs experiments, so it needs models and not stored results");
  }
  const Record base = TRY(read_stored_results(options.subjects.front()));
  const Record head = TRY(read_stored_results(options.subjects.back()));
  Strings inputs(2);
  std::ranges::transform(options.subjects, inputs.begin(), [](const fs::path& path) {
    return absolute_path(is_folder(path) ? path / k_record_file : path).string();
  });
  const auto workspace =
    TRY(Workspace::open(RecordKind::compare, options.shared.work, inputs, cache, console));
  const Settings& settings = workspace->env().settings;
  Record compared =
    TRY(compare_records(base, head, metrics_of(options), {settings.threshold, settings.margin}));
  Record& record = workspace->record();
  record.revision = compared.revision;
  record.toolchains = compared.toolchains;
  record.warnings = compared.warnings;
  record.fail_on_inconclusive = options.fail_on_inconclusive;
  for (std::size_t i = 0; i < compared.cases.size(); ++i) {
    workspace->sink()(i, std::move(compared.cases[i]));
  }
  return workspace->finish(compared.cases.size() + (compared.complete ? 0 : 1));
}

Result<Plan> plan_of(const std::string& subject, SubjectOptions options, const SideOptions& side,
                     Console& console) {
  options.shard.reset(); // the pairs are split, not the sides
  options.flags = merge_flags(options.flags, side.flags);
  options.side_target = side.target;
  options.selection.targets = side.target.empty() ? options.selection.targets : Strings{side.target};
  options.selection.devices = side.device.empty() ? options.selection.devices : Strings{side.device};
  return load_plan(subject, options, console);
}

Result<Toolchain> toolchain_of(const Plan& plan, ToolchainOptions options, const SideOptions& side,
                               Store& cache, Console& console) {
  options.iree = side.toolchain.empty() ? options.iree : side.toolchain;
  return find_toolchain(options, plan.iree, needs_of(plan.cases), cache, console);
}

Result<ExitCode> compare_live(const CompareOptions& options, Store& cache, Console& console) {
  const RunOptions& shared = options.shared;
  const Strings subjects = options.subjects.empty() ? Strings{""} : options.subjects;
  Plan base = TRY(plan_of(subjects.front(), shared.subject, options.base, console));
  Plan head = TRY(plan_of(subjects.back(), shared.subject, options.head, console));
  std::vector<CasePair> pairs = pair_cases(base.cases, head.cases);
  const auto paired = static_cast<std::size_t>(
    std::ranges::count_if(pairs, [](const CasePair& pair) { return pair.base && pair.head; }));
  if (paired == 0) {
    return fail(ErrorKind::nothing_selected, "the two sides have no case in common; for two targets or "
                                             "devices, name both, as in --base-target O0 --head-target O3");
  }
  head.shard = TRY(keep_shard(pairs, shared.subject));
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

  const Toolchain base_tools = TRY(toolchain_of(base, shared.toolchain, options.base, cache, console));
  const Toolchain head_tools = TRY(toolchain_of(head, shared.toolchain, options.head, cache, console));
  Strings inputs = locations_in(base.cases);
  append(inputs, locations_in(head.cases));
  const auto workspace = TRY(Workspace::open(RecordKind::compare, shared.work, inputs, cache, console));
  Record& record = workspace->record();
  describe_run(record, head, head_tools, shared.work);
  record.toolchains.base = toolchain_record(base, base_tools);
  record.fail_on_inconclusive = options.fail_on_inconclusive;
  CompareRequest request{.settings = {metrics_of(options), options.always_measure, options.explain},
                         .paired = paired,
                         .toolchains = record.toolchains,
                         .toolchains_differ = options.base.toolchain != options.head.toolchain};
  const std::vector<CaseStart> bases = starts_of(base, base_tools);
  const std::vector<CaseStart> heads = starts_of(head, head_tools);
  auto next_base = bases.begin();
  auto next_head = heads.begin();
  Strings ids;
  for (const CasePair& pair : pairs) {
    StartPair& starts = request.cases.emplace_back();
    if (pair.base) {
      starts.base = *next_base++;
    }
    if (pair.head) {
      starts.head = *next_head++;
    }
    ids.push_back(pair.id());
  }
  TRY(workspace->run(ids, [&] { compare_cases(request, workspace->env(), workspace->sink()); }));
  return workspace->finish(ids.size());
}

OptionGroup side_options(const std::string& name, SideOptions& side) {
  return {
    fmt::format("For {} alone", name),
    {
      {"--" + name, "SPEC", "Its toolchain (default: --iree)", set_text(side.toolchain)},
      {fmt::format("--{}-flag", name), "F", "For its compiler", add_flag(side.flags.compile), Repeat::many},
      {fmt::format("--{}-run-flag", name), "F", "For its runtime tools", add_flag(side.flags.run),
       Repeat::many},
      {fmt::format("--{}-target", name), "NAME", "Its target", set_text(side.target)},
      {fmt::format("--{}-device", name), "NAME", "Its device", set_text(side.device)},
    }};
}

} // namespace

OptionGroup explain_options(ExplainSettings& settings) {
  const Setter add_switch = [&settings](const std::string& text) {
    settings.enabled = true;
    return add_flag(settings.extra_switches)(text);
  };
  return {"Explaining",
          {{"--explain", "",
            "Find out whether compiler, runtime or a flag is behind a change, and write a bug report",
            set_true(settings.enabled)},
           {"--try-flag", "F", "A further compiler flag for --explain to try", add_switch, Repeat::many}}};
}

Result<ExitCode> compare(const CompareOptions& options, Console& console) {
  if (options.subjects.size() > 2) {
    return bad_input("name at most two subjects: base, and then head");
  }
  const auto cache = TRY(open_cache(options.shared.work.cache_dir, console));
  return std::ranges::any_of(options.subjects, is_stored) ? compare_stored(options, *cache, console)
                                                          : compare_live(options, *cache, console);
}

Subcommand compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  RunOptions& shared = options->shared;
  const Setter add_metric = [&metrics = options->metrics](const std::string& text) -> Result<> {
    if (const Metric metric = TRY(parse_choice<Metric>(text)); !has(metrics, metric)) {
      metrics.push_back(metric);
    }
    return {};
  };
  const auto parse_fail_on = [](const std::string& text) -> Result<bool> {
    return text == "inconclusive" || text == "slower"
             ? Result<bool>(text == "inconclusive")
             : bad_input("'{}' is not one of slower, inconclusive", text);
  };
  OptionGroup comparing = comparing_options(shared.work);
  append(comparing.options, {{"--metric", "NAME",
                              "What can fail: " + replace_all(join(names_of<Metric>(), ", "), "latency,",
                                                              "latency (the default),"),
                              add_metric, Repeat::many},
                             {"--fail-on", "VERDICT", "slower (the default), or inconclusive for both",
                              set_parsed(options->fail_on_inconclusive, parse_fail_on)},
                             {"--always-measure", "", "Measure even if the two sides are identical",
                              set_true(options->always_measure)},
                             trace_option(shared.subject)});
  return {
    .name = "compare",
    .summary = "Tell whether head is slower than base or wrong, and which kernels did it",
    .examples = {"paceline compare model.mlir --base 3.7.0 --head 3.8.0",
                 "paceline compare suite.toml --base-target O0 --head-target O3",
                 "paceline compare old.mlir new.mlir", "paceline compare base.json head.json"},
    .groups = {{"Arguments",
                {{"subject", "SUBJECT",
                  "A suite, a bundle or a model; or two of them, or two records (default: paceline.toml)",
                  add_text(options->subjects), Repeat::many}}},
               side_options("base", options->base),
               side_options("head", options->head),
               comparing,
               explain_options(options->explain),
               toolchain_options(shared.toolchain),
               model_options(shared.subject),
               flag_options(shared.subject.flags),
               selection_options(shared.subject),
               slurm_options(shared.work),
               resource_options(shared.work),
               output_options(shared.work)},
    .run = [options](Console& console) { return compare(*options, console); },
  };
}

} // namespace paceline
