#include "experiments/explain.hpp"

#include "experiments/fault/explain_fault.hpp"
#include "experiments/variant.hpp"
#include "record/outcome.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/kernel_benchmark.hpp"
#include "stages/roofline/roofline.hpp"

namespace paceline {
namespace {

// The flags in which the sides differ, each with head's value, or with base's if head lacks the flag.
Strings differing_flags(const Flags& base, const Flags& head) {
  FlagList found;
  for (const auto list : k_flag_lists) {
    FlagList all = head.*list;
    all.append(base.*list);
    for (const Flag& flag : all) {
      if ((base.*list).named(flag.name()) != (head.*list).named(flag.name()) && !found.value(flag.name())) {
        found.append(flag);
      }
    }
  }
  return found.words();
}

// The user's switches come first. Those that head already has are left out.
std::vector<Switch> switches_to_try(const Inquiry& inquiry, const CaseResult& result, const FlagList& extra,
                                    const Explanation& cut_out) {
  const std::optional<Fault>& fault = cut_out.fault;
  const Case& spec = inquiry.head->run().spec();
  const std::optional<Metric>& metric = inquiry.loss.metric;
  SwitchSubject subject{.driver = spec.device.driver,
                        .is_compiled = is_compiled(spec.model),
                        .runs = metric ? phase_of(*metric) == Phase::run
                                       : !inquiry.head->run().prepared.module.file.empty()};
  for (const KernelChange& change : result.compared().changes.kernels) {
    append(subject.kernels, change.base);
    append(subject.kernels, change.head);
  }
  std::vector<Switch> all;
  for (const Flag& flag : subject.is_compiled ? FlagList() : extra) {
    all.push_back({{flag.text()}});
  }
  if (fault && fault->cure && !fault->cure->undo) {
    all.push_back({fault->cure->flags});
  }
  // Skip the compiler's switches if they were already tried on a reproducer, which is much cheaper.
  subject.is_compiled = subject.is_compiled || !cut_out.tried.empty();
  append(all, switches_for(subject));
  std::vector<Switch> switches;
  for (const Switch& one : all) {
    if (flags_with({.added = {one}}, {}, spec.flags) != spec.flags &&
        std::ranges::find(switches, one.flags, &Switch::flags) == switches.end()) {
      switches.push_back(one);
    }
  }
  return switches;
}

std::string summary_of(const Experiment& experiment) {
  return fmt::format("{}: {}", experiment.change,
                     experiment.restored ? fmt::format("wins back {:.0f}% of the loss",
                                                       100 * std::clamp(*experiment.restored, 0.0, 1.0))
                                         : experiment.reason);
}

Explanation find_flags(Inquiry& inquiry, std::vector<Switch> switches) {
  const CaseRun& head = inquiry.head->run();
  const Flags& base_flags = inquiry.base->run().spec().flags;
  Progress& progress = head.env().progress;
  Variants variants(inquiry);
  const auto build = [&](const std::vector<Candidate>& batch) {
    variants.clear(); // only the latest batch is asked for
    return variants.build(batch);
  };
  return search_flags({
    .differing = differing_flags(base_flags, head.spec().flags),
    .switches = std::move(switches),
    .head = inquiry.built(head),
    .jobs = head.env().settings.jobs,
    .build = build,
    .screen = [&](const Candidate& candidate) { return variants.of(candidate).screen(); },
    .confirm = [&](const Candidate& candidate) { return variants.of(candidate).confirm(); },
    .is_out_of_time = [&] { return inquiry.is_out_of_time(); },
    .on_round = [&](std::string_view round, std::size_t candidates) { progress.begin(round, candidates); },
    .on_tried =
      [&](const Experiment& experiment, std::size_t left) {
        progress.step_done(
          fmt::format("{} ({} left in this round)", summary_of(experiment), count_of(left, "candidate")));
      },
  });
}

// A variant that fails just as head does restores nothing.
std::optional<Share> share_restored(Inquiry& inquiry, const Change& change, Experiment& experiment) {
  Variant variant(inquiry, change);
  variant.build();
  const Screening screening = variant.screen();
  const CaseFailed* const ours = variant.run().failed();
  const CaseFailed* const heads = inquiry.head->run().failed();
  if (ours != nullptr && heads != nullptr && ours->failure.signature == heads->failure.signature) {
    experiment.reason = screening.reason;
    return Share();
  }
  const std::optional<Share> share = screening.restored ? variant.confirm() : std::nullopt;
  if (!share || !share->is_precise()) {
    experiment.reason = screening.restored ? "is too noisy to tell" : screening.reason;
    return std::nullopt;
  }
  experiment.restored = share->value;
  return share;
}

// Swaps in base's runtime, or else its compiler, to see which is at fault. A module loads only on runtimes
// close to its compiler's version, so often only one of the swaps works, or neither.
Culprit blame_toolchain(Inquiry& inquiry, std::vector<Experiment>& tried) {
  const CaseRun& base = inquiry.base->run();
  const CaseRun& head = inquiry.head->run();
  const bool compiler_differs = base.setup().compiler_sha256 != head.setup().compiler_sha256;
  const bool runtime_differs = base.setup().runtime_sha256 != head.setup().runtime_sha256;
  const bool is_of_compiling = head.prepared.module.file.empty() ||
                               (inquiry.loss.metric && phase_of(*inquiry.loss.metric) == Phase::compile);
  if (is_of_compiling || !runtime_differs) {
    return compiler_differs ? Culprit::compiler : Culprit::none;
  }
  if (!compiler_differs) {
    return Culprit::runtime;
  }
  const Flags& flags = head.spec().flags;
  for (const bool swaps_runtime : {true, false}) {
    const Change change =
      swaps_runtime ? Change{"base's runtime", flags, {head.toolchain().compiler, base.toolchain().runtime}}
                    : Change{"base's compiler", flags, {base.toolchain().compiler, head.toolchain().runtime}};
    Experiment experiment{change.description};
    head.env().progress.working_on(change.description);
    const std::optional<Share> share = share_restored(inquiry, change, experiment);
    if (!share && inquiry.is_out_of_time()) {
      break;
    }
    tried.push_back(experiment);
    if (share && share->value > 1 - k_most_of_loss && share->value < k_most_of_loss) {
      return Culprit::both;
    }
    if (share) {
      return (share->value >= k_most_of_loss) == swaps_runtime ? Culprit::runtime : Culprit::compiler;
    }
  }
  return Culprit::unknown;
}

// The kernel with the largest certain slowdown. Nothing unless a kernel is the main cause.
std::optional<std::string> slowest_kernel(const CaseResult& result) {
  const std::vector<KernelChange>& changes = result.compared().changes.kernels;
  const auto worst = std::ranges::find(changes, true, &KernelChange::certain);
  if (!result.repro || !result.compared().changes.is_led_by_kernel() || worst == changes.end() ||
      worst->delta < 0ns || worst->head.empty()) {
    return std::nullopt;
  }
  return worst->head.front();
}

// IREE dumps no benchmark for a kernel with dynamic shapes. That is a warning only if there is no reproducer
// either.
std::optional<std::string> kernel_benchmark(const Inquiry& inquiry, const std::string& kernel,
                                            const Fault& fault, CaseResult& result) {
  const CaseRun& run = inquiry.head->run();
  CompileRequest request = compile_request_of(run);
  request.deadline = inquiry.deadline;
  const auto file =
    write_kernel_benchmark(request, kernel, run.spec().device, result.repro.value_or(""), run.env());
  if (!file && !fault.reproducer) {
    result.warnings.push_back("there is no standalone benchmark: " +
                              (inquiry.is_out_of_time() ? "time ran out" : file.error().message));
  }
  return file ? std::optional(*file) : std::nullopt;
}

std::optional<Loss> loss_in(const CaseResult& result) {
  if (has_fault_to_locate(result)) {
    return Loss();
  }
  for (const Comparison& one : result.compared().metrics) {
    if (one.gated && one.verdict == Verdict::slower) {
      return Loss{one.metric, one.ratio};
    }
  }
  return std::nullopt;
}

bool run_passes_with(const CaseRun& run, const FlagList& flags, const Deadline& deadline) {
  CaseStart start{.spec = run.spec(), .toolchain = run.toolchain(), .label = "cured", .deadline = deadline};
  start.spec.flags.compile = flags;
  start.spec.trace = TraceLevel::off;
  CaseRun cured(run.env(), std::move(start));
  // An unchecked case passes even with a NaN, so only a case that failed can show a cure.
  return !run.is_alive() && prepare(cured) && Contender(cured).verify();
}

// Locates the fault if head fails. If head is slower, makes a reproducer of the kernel that slowed down most.
Explanation cut_out_cause(Inquiry& inquiry, CaseResult& result, const ExplainSettings& settings) {
  CaseRun& head = inquiry.head->run();
  const auto passes_with = [&](const FlagList& flags) {
    Change change{join(flags.words(), " "), head.spec().flags, head.toolchain()};
    change.flags.compile = flags;
    Variant variant(inquiry, change);
    variant.build();
    return variant.screen().restored && variant.confirm();
  };
  const FaultRequest request{head, &inquiry.base->run(), settings.extra_switches, passes_with,
                             inquiry.deadline};
  if (!inquiry.loss.metric) {
    return explain_fault(request, result).value_or(Explanation());
  }
  Explanation explanation;
  if (const std::optional<std::string> kernel = slowest_kernel(result)) {
    // Most of the time is kept for the search for a flag.
    FaultRequest shorter = request;
    shorter.deadline = waking_time() + (settings.budget / 3);
    const Fault& fault = explanation.fault.emplace(explain_slow_kernel(shorter, *kernel, result));
    explanation.kernel_benchmark = kernel_benchmark(inquiry, *kernel, fault, result);
  }
  return explanation;
}

} // namespace

bool needs_explaining(const CaseRun& base, const CaseRun& head, const CaseResult& result) {
  const std::optional<Loss> loss = loss_in(result);
  return loss && (!loss->metric || (base.is_alive() && head.is_alive()));
}

bool needs_explaining(const CaseResult& result) {
  return has_fault_to_locate(result) ||
         (result.outcome() == Outcome::pass && result.verification.status == VerificationStatus::unchecked &&
          !result.conformance);
}

void explain_alone(CaseRun& run, CaseResult& result, const ExplainSettings& settings,
                   const PassesWith& passes) {
  const Clock::time_point deadline = waking_time() + settings.budget;
  const PassesWith as_a_run = [&](const FlagList& flags) { return run_passes_with(run, flags, deadline); };
  result.explanation =
    explain_fault({run, nullptr, settings.extra_switches, passes ? passes : as_a_run, deadline}, result);
}

bool has_changed_kernels(const CaseResult& result) {
  return result.base() != nullptr &&
         std::ranges::any_of(result.compared().changes.kernels, &KernelChange::certain);
}

void add_layers_of_changes(const CaseRun& base, const CaseRun& head, CaseResult& result,
                           const Deadline& deadline) {
  if (!result.comparison || !has_changed_kernels(result)) {
    return;
  }
  add_work(result, head, deadline);
  const auto is_gone = [](const KernelChange& change) { return change.certain && change.head.empty(); };
  if (std::ranges::any_of(result.comparison->changes.kernels, is_gone)) {
    CaseResult of_base = *result.base();
    add_work(of_base, base, deadline);
    result.comparison->base = std::make_shared<const CaseResult>(std::move(of_base));
  }
}

void explain(Contender& base, Contender& head, CaseResult& result, const ExplainSettings& settings) {
  if (!base.run().is_alive()) {
    explain_alone(head.run(), result, settings);
    return;
  }
  Inquiry inquiry{&base, &head, loss_in(result).value_or(Loss()), waking_time() + settings.budget};
  Progress& progress = head.run().env().progress;
  progress.begin("explaining " + result.id, 1);
  add_layers_of_changes(base.run(), head.run(), result, inquiry.deadline);
  const Explanation cut_out = cut_out_cause(inquiry, result, settings);
  if (cut_out.fault && cut_out.fault->blame == Blame::source && settings.extra_switches.empty()) {
    result.explanation = cut_out;
    return;
  }
  progress.begin("explaining " + result.id, 1);
  std::vector<Experiment> crossings;
  const Culprit cause = blame_toolchain(inquiry, crossings);
  Explanation explanation =
    find_flags(inquiry, switches_to_try(inquiry, result, settings.extra_switches, cut_out));
  explanation.cause = cause;
  explanation.tried.insert(explanation.tried.begin(), crossings.begin(), crossings.end());
  for (const Experiment& experiment : cut_out.tried) {
    if (std::ranges::count(explanation.tried, experiment.change, &Experiment::change) == 0) {
      explanation.tried.push_back(experiment);
    }
  }
  explanation.kernel_benchmark = cut_out.kernel_benchmark;
  explanation.fault = cut_out.fault;
  if (const CaseFailed* const failed = head.run().failed();
      failed != nullptr && inquiry.loss.metric && !head.run().was_interrupted()) {
    result.warnings.push_back("the search ended because head failed: " + failed->failure.message);
  }
  result.explanation = std::move(explanation);
}

} // namespace paceline
