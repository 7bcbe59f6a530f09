#include "workflows/compare.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "record/comparison.hpp"
#include "record/outcome.hpp"
#include "record/reading.hpp"
#include "stages/measure/contender.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"

#include <list>

namespace paceline {
namespace {

void conclude(Env& env, const CaseRun& head, CaseResult& result, const CaseRun* base) {
  if (const auto& xfail = head.spec.xfail;
      xfail && xfail->stage != Stage::limit) { // limits are not checked here
    apply_expectation(result, *xfail);
  }
  mark_if_flaky(result);
  write_repro(env, head, result, base);
}

// One case, from verifying both sides to its last pair.
class Match {
public:
  Match(Env& env, CaseRun& base, CaseRun& head, const CompareSettings& settings)
    : m_env(env), m_settings(settings), m_base(env, base), m_head(env, head) {}

  const std::string& id() const { return m_head.trial().result.id; }

  void start() {
    attempt(m_env, m_head.trial(), [&]() -> Result<> {
      if (m_base.trial().result.measured_on.has_value() != m_head.trial().result.measured_on.has_value()) {
        return fail(ErrorKind::unsupported,
                    "only one side has its device, and a fallback cannot be compared with that");
      }
      return {};
    });
    const bool base_works = m_base.verify();
    const bool both_work = m_head.verify() && base_works && m_head.check_against(m_base, "base");
    if (!m_settings.explain.enabled) {
      m_base.drop_outputs();
    }
    m_head.drop_outputs();
    for (const Metric metric : m_settings.metrics) {
      if (both_work && !is_exact(metric)) {
        add_metric(metric);
      }
    }
  }

  // Plays a pair of the first metric that is undecided. False if there is none.
  bool take_pair() {
    const auto open =
      std::ranges::find_if_not(m_duels, &PairedSampler::is_over, &std::pair<Metric, PairedSampler>::second);
    return open != m_duels.end() && open->second.take_pair();
  }

  // Nothing after an interrupt.
  std::optional<CaseResult> finish() {
    CaseRun& base = m_base.trial();
    CaseRun& head = m_head.trial();
    record_verdicts();
    if (base.interrupted || head.interrupted) {
      return std::nullopt;
    }
    CaseResult result = head.result;
    result.elapsed += base.result.elapsed;
    attach_base(result, base.result, m_measured, m_settings.toolchains, m_settings.metrics);
    attach_kernel_changes(result);
    conclude(m_env, head, result, &base);
    explain(m_env, m_base, m_head, result, m_settings.explain);
    return result;
  }

private:
  void add_metric(Metric metric) {
    if (!m_settings.always_measure && m_head.is_identical_to(m_base, metric)) {
      m_measured.push_back(
        {.metric = metric, .basis = Basis::identical, .verdict = Verdict::same, .low = 1, .high = 1});
      return;
    }
    if (!Contender::align(m_base, m_head, metric)) {
      return;
    }
    if (metric == Metric::latency && m_head.is_instrumented()) {
      m_head.trial().warn(
        "both runtimes have console tracing, so kernel time is compared in place of latency");
      metric = Metric::kernel_time;
    }
    const Settings& settings = m_env.settings;
    // The flips of one case do not depend on which others are selected.
    const std::uint64_t seed = settings.seed + std::hash<std::string>()(id()) + m_duels.size();
    m_duels.emplace_back(metric, PairedSampler(m_base.sampler(metric), m_head.sampler(metric),
                                               {settings.threshold, settings.margin, m_settings.comparisons},
                                               settings.budget, seed));
  }

  void record_verdicts() {
    CaseResult& result = m_head.trial().result;
    for (const auto& [metric, duel] : m_duels) {
      if (!duel.is_over()) { // a side failed
        continue;
      }
      m_measured.push_back(comparison_of(duel, metric));
      if (metric == Metric::kernel_time) {
        m_base.trial().result.kernel_time = estimate_of(duel.base_samples());
        result.kernel_time = estimate_of(duel.head_samples());
      }
    }
    if (!m_base.trial().alive() || !m_head.trial().alive()) {
      return;
    }
    m_base.record_latency();
    m_head.record_latency();
    if (has_changed(m_measured) && m_head.trial().spec.trace != TraceLevel::off) {
      Contender::record_kernels(m_base, m_head);
    }
  }

  Env& m_env;
  const CompareSettings& m_settings;
  Contender m_base;
  Contender m_head;
  std::vector<std::pair<Metric, PairedSampler>> m_duels;
  std::vector<Comparison> m_measured;
};

std::optional<CaseResult> result_of_unpaired(Env& env, CaseRun& trial, bool is_head) {
  if (!is_head) {
    return removed_case(trial.result.id);
  }
  Contender(env, trial).verify();
  conclude(env, trial, trial.result, nullptr);
  mark_added(trial.result);
  return trial.interrupted ? std::nullopt : std::optional(trial.result);
}

std::string verdict_summary(const CaseResult& result) {
  const bool is_compared = result.outcome() == Outcome::pass && !result.compared().metrics.empty() &&
                           result.compared().metrics.front().gated;
  return fmt::format("{}: {}", result.id,
                     is_compared ? name_of(result.compared().metrics.front().verdict)
                                 : name_of(result.outcome()));
}

} // namespace

void compare_cases(Env& env, std::vector<CaseRun>& trials, const std::vector<PairedTrials>& pairings,
                   const CompareSettings& settings, const ResultSink& sink) {
  const auto finish = [&](std::size_t position, std::optional<CaseResult> result) {
    env.progress.step_done(result ? verdict_summary(*result) : "");
    if (result) {
      sink(position, std::move(*result));
    }
  };
  for (const PairedTrials& pairing : pairings) {
    if (pairing.base && !pairing.head) {
      trials[*pairing.base].result.status = CaseSkipped{};
    }
  }
  prepare_all(env, trials);

  // Taking turns spreads a bad spell of the host over many cases. Each holds scratch folders, so not all take
  // part at once.
  constexpr std::size_t k_most_at_once = 64;
  env.progress.begin("comparing", pairings.size());
  std::list<std::pair<std::size_t, Match>> playing;
  for (std::size_t next = 0; (next < pairings.size() || !playing.empty()) && interrupt_signal() == 0;) {
    if (next < pairings.size() && playing.size() < k_most_at_once) {
      const auto [base, head] = pairings[next];
      env.progress.working_on(trials[head.value_or(base.value_or(0))].result.id);
      if (base && head) {
        playing.emplace_back(next, Match(env, trials[*base], trials[*head], settings)).second.start();
      } else {
        finish(next, result_of_unpaired(env, trials[head.value_or(base.value_or(0))], head.has_value()));
      }
      ++next;
    } else if (auto& [position, match] = playing.front(); match.take_pair()) {
      playing.splice(playing.end(), playing, playing.begin());
    } else {
      env.progress.working_on(match.id());
      finish(position, match.finish());
      playing.pop_front();
    }
  }
}

} // namespace paceline
