#include "experiments/tuning/tune.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/json/fields.hpp"
#include "experiments/tuning/tuning_search.hpp"
#include "experiments/variant.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "record/outcome.hpp"
#include "record/record_json.hpp"
#include "stages/prepare/compile.hpp"
#include "stages/roofline/roofline.hpp"

namespace paceline {
namespace {

// Tuning works on a copy, since `run` itself has ended if it exceeded a limit.
CaseRun fresh_copy_of(const CaseRun& run) {
  CaseRun copy(run.env(), {.spec = run.spec(), .toolchain = run.toolchain(), .label = "given"});
  copy.prepared = run.prepared;
  copy.placement = run.placement;
  return copy;
}

RecipeSubject subject_of(const CaseRun& run, const CaseResult& result, const TuneSettings& settings) {
  const Case& spec = run.spec();
  RecipeSubject subject{
    .model = {.driver = spec.device.driver,
              .is_compiled = is_compiled(spec.model) || carries_its_target(run.prepared.source.file)},
    .flags = spec.flags,
    .may_use_host_cpu = !has_foreign_cpu(spec.device) && leaves_cpu_open(spec.flags.compile),
    .trades_accuracy = settings.trades_accuracy};
  for (const KernelTime& kernel : result.kernels) {
    subject.model.kernels.push_back(kernel.name);
  }
  if (const std::optional<Compiler>& compiler = run.toolchain().compiler;
      compiler && !subject.model.is_compiled) {
    subject.compiler_help = run.env().compiler_helps.of(*compiler);
  }
  return subject;
}

std::string summary_of(const Trial& trial) {
  return fmt::format(
    "{}: {}", trial.name,
    trial.ratio ? format_change(*trial.ratio)
                : std::string(trial.status == TrialStatus::same ? trial.reason : name_of(trial.status)));
}

// In a suite the model's flags come on top of its target's, so the target must not repeat them.
void add_target(Tuning& tuning, const Case& spec) {
  if (tuning.flags.empty()) {
    return;
  }
  const FlagList& own = spec.model.flags.compile;
  const FlagList added(tuning.flags);
  const FlagList rest = spec.flags.compile.only([&](const Flag& flag) { return !own.contains(flag); });
  tuning.target_flags = merge_flags(rest, added).words();
}

// Builds and runs what the search asks for.
class TuningRun {
public:
  TuningRun(const CaseRun& run, const TuneSettings& settings, Clock::time_point deadline)
    : m_id(run.id()),
      m_settings(settings),
      m_env(run.env()),
      m_run(fresh_copy_of(run)),
      m_inquiry{&m_given, &m_given, {Metric::latency}, deadline} {}

  Result<Tuning> search(Cookbook cookbook) {
    m_given.verify();
    TRY(check_given());
    TuningSearch search{
      .cookbook = std::move(cookbook),
      .given = m_inquiry.built(m_run),
      .jobs = m_env.settings.jobs,
      .margin = m_env.settings.margin,
      .build = [&](const std::vector<Candidate>& batch,
                   SearchPhase phase) { return m_variants.build(batch, end_of(phase)); },
      .check = std::bind_front(&TuningRun::check, this),
      .pairs = std::bind_front(&TuningRun::pairs, this),
      .is_out_of_time =
        [&](SearchPhase phase) { return m_inquiry.is_out_of_time() || waking_time() >= end_of(phase); },
      .on_tried = [&](const Trial& trial) { m_env.progress.step_done(summary_of(trial)); }};
    const std::optional<std::string> key = resume(search);
    FoundTuning found = search_fastest(search);
    TRY(check_given());
    if (key && found.tuning.complete) { // so that the next search measures afresh
      remove_tree(m_env.artifacts.folder_of(Section::notes, *key));
    }
    if (found.tuning.has_winner()) {
      found.tuning.tuned = std::make_shared<const CaseResult>(result_of_winner(found));
    }
    return std::move(found.tuning);
  }

private:
  Result<> check_given() const {
    if (const CaseFailed* const failed = m_run.failed(); failed != nullptr && !m_run.was_interrupted()) {
      return fail(ErrorKind::error, "{}", first_line(failed->failure.message));
    }
    return {};
  }

  Clock::time_point end_of(SearchPhase phase) const {
    return m_inquiry.deadline - (phase == SearchPhase::exploring ? m_settings.budget / 3 : 0ns);
  }

  // Loads the notes of an unfinished search, and has new ones saved. Returns their key in the cache.
  std::optional<std::string> resume(TuningSearch& search) const {
    const std::optional<std::string> fingerprint = m_given.fingerprint(Metric::latency);
    if (!fingerprint) {
      return std::nullopt;
    }
    std::string key = hash_text("tuning 1 " + *fingerprint);
    if (const std::optional<Entry> earlier = m_env.artifacts.find(Section::notes, key)) {
      TuningNotes& notes = search.notes;
      notes.looks = comparisons_from_json(earlier->facts["looks"]).value_or(notes.looks);
      notes.unreliable = from_json<Strings>(earlier->facts["unreliable"]).value_or(Strings());
      m_env.progress.note(fmt::format("{}: resuming an unfinished search, which had timed {}", m_id,
                                      count_of(notes.looks.size(), "candidate")));
    }
    search.on_note = [this, key, &notes = search.notes] {
      Json facts =
        Json::Object{{"looks", comparisons_to_json(notes.looks)}, {"unreliable", to_json(notes.unreliable)}};
      ignore_error(
        m_env.artifacts.make(Section::notes, key, [&](const fs::path& /*folder*/) { return facts; }));
    };
    return key;
  }

  Check check(const Candidate& candidate) {
    Variant& variant = m_variants.of(candidate);
    variant.gives_bases_outputs("the case as given");
    const CaseResult result = variant.run().result();
    const Failure* const failure = result.failure();
    if (failure == nullptr) {
      return result.verification.status == VerificationStatus::match
               ? Check()
               : Check{TrialStatus::unchecked, result.verification.reason.value_or("")};
    }
    const std::string reason = shorten(first_line(failure->message), 300);
    const bool is_machines_fault = result.outcome() == Outcome::error &&
                                   failure->kind != ErrorKind::bad_input &&
                                   failure->kind != ErrorKind::unsupported;
    if (is_machines_fault || (failure->kind == ErrorKind::timeout && m_inquiry.is_out_of_time())) {
      return {TrialStatus::untried, is_machines_fault && !variant.run().was_interrupted() ? reason : ""};
    }
    return {failure->kind == ErrorKind::mismatch ? TrialStatus::wrong : TrialStatus::failed, reason,
            has_fault_to_locate(result) ? command_to_locate(candidate) : ""};
  }

  std::string command_to_locate(const Candidate& candidate) const {
    Strings words{"paceline", "compare"};
    append(words, m_settings.compare_arguments);
    if (m_settings.has_other_cases) {
      words.push_back("--filter=" + m_id);
    }
    for (const Switch& one : candidate.added) {
      for (const std::string& flag : one.flags) {
        words.push_back((one.is_for_runtime ? "--head-run-flag=" : "--head-flag=") + flag);
      }
    }
    words.emplace_back("--explain");
    return shell_line(words);
  }

  std::optional<PairedSampler> pairs(const Candidate& candidate, const Candidate& rival,
                                     const IsSettled& is_settled) {
    m_env.progress.working_on("timing " + candidate.description());
    Contender& other = rival.added.empty() ? m_given : m_variants.of(rival).contender();
    return m_variants.of(candidate).pairs_with(other, Metric::latency, is_settled);
  }

  CaseResult result_of_winner(const FoundTuning& found) {
    Contender& measured = m_variants.of(found.measured).contender();
    if (!m_inquiry.is_out_of_time()) {
      measured.keep_figures();
      if (m_run.spec().trace != TraceLevel::off) {
        measured.keep_profile();
      }
    }
    CaseResult result = measured.run().result();
    const Setup setup = m_variants.of(found.winner).run().setup();
    result.id = m_id;
    result.setup.flags = setup.flags;
    result.setup.run_flags = setup.run_flags;
    add_work_and_floors(result, measured.run(), m_inquiry.deadline);
    return result;
  }

  std::string m_id;
  const TuneSettings& m_settings;
  Env& m_env;
  CaseRun m_run;
  Contender m_given{m_run};
  Inquiry m_inquiry;
  Variants m_variants{m_inquiry};
};

} // namespace

void tune(const CaseRun& run, CaseResult& result, const TuneSettings& settings, Clock::time_point deadline) {
  run.env().progress.begin("tuning " + run.id(), k_unknown_steps);
  const RecipeSubject subject = subject_of(run, result, settings);
  if (subject.model.is_compiled) {
    result.warnings.emplace_back("it is compiled already, so only the runtime's flags were tried");
  }
  for (const Flag& flag : settings.extra_switches) {
    if (!is_offered(flag, subject)) {
      result.warnings.push_back(
        fmt::format("the compiler has no flag --{}; one for the runtime goes to --run-flag", flag.name()));
    }
  }
  Result<Tuning> tuning =
    TuningRun(run, settings, deadline).search(cookbook_for(subject, settings.extra_switches));
  if (!tuning) {
    result.status =
      failed_with(Stage::measure,
                  {ErrorKind::unavailable, "it failed while it was being tuned: " + tuning.error().message});
    return;
  }
  result.tuning = std::move(*tuning);
  add_target(*result.tuning, run.spec());
  if (interrupt_signal() == 0) {
    add_work_and_floors(result, run, deadline);
  }
}

} // namespace paceline
