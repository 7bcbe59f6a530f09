#include "workflows/compare.hpp"

#include "base/interrupt.hpp"
#include "plan/pairing.hpp"
#include "record/comparison.hpp"
#include "record/outcome.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"
#include "workflows/explain_later.hpp"

#include <list>

namespace paceline {
namespace {

void conclude(const CaseRun& head, CaseResult& result) {
  if (const auto& xfail = head.spec().xfail;
      xfail && xfail->stage != Stage::limit) { // limits are not checked here
    apply_expectation(result, *xfail);
  }
  mark_if_flaky(result);
}

// The false-positive rate is shared among all the comparisons that take samples.
VerdictRule verdict_rule(const CompareRequest& request, const Settings& settings) {
  const auto sampled =
    static_cast<std::size_t>(std::ranges::count_if(request.settings.metrics, std::not_fn(is_exact)));
  return {settings.threshold, settings.margin, std::max<std::size_t>(request.paired * sampled, 1)};
}

// A device's `before` runs once and not for each sample, so two sides on one machine are both measured after
// both hooks have run.
void check_hooks(const Case& base, CaseRun& head) {
  const DeviceSpec& ours = head.spec().device;
  const DeviceSpec& theirs = base.device;
  if (std::tie(ours.before, ours.after) == std::tie(theirs.before, theirs.after) ||
      Machine(ours.transport).id() != Machine(theirs.transport).id()) {
    return;
  }
  if (ours.name != theirs.name && std::tie(ours.driver, ours.transport, ours.flags, ours.runtime) ==
                                    std::tie(theirs.driver, theirs.transport, theirs.flags, theirs.runtime)) {
    head.fail_in(
      Stage::run,
      {ErrorKind::bad_input,
       fmt::format("the devices {} and {} differ only in `before` and `after`, which cannot take "
                   "turns\nput the difference into a `wrapper`, or compare the records of two runs",
                   theirs.name, ours.name)});
  } else {
    head.log.warn("the two sides differ in `before` or `after`, which run only once, so both sides are "
                  "measured after the hooks of both have run");
  }
}

// One case, from verifying both sides to its last pair.
class Contest {
public:
  Contest(std::size_t position, CaseRun& base, CaseRun& head, const CompareRequest& request)
    : m_position(position), m_request(request), m_base(base), m_head(head) {}

  std::size_t position() const { return m_position; }
  const std::string& id() const { return m_head.run().id(); }

  void start() {
    CaseRun& base = m_base.run();
    CaseRun& head = m_head.run();
    head.blame_compiler_if_parsed_by(base, "base");
    base.blame_compiler_if_parsed_by(head, "head");
    if (const auto error = unlike_devices(base.is_on_fallback(), head.is_on_fallback())) {
      head.fail_in(Stage::verify, *error);
    }
    check_hooks(base.spec(), head);
    const bool base_works = m_base.verify();
    const bool both_work = m_head.verify() && base_works && m_head.check_against(m_base, "base");
    if (!m_request.settings.explain.enabled) {
      m_base.drop_outputs();
    }
    m_head.drop_outputs();
    for (const Metric metric : m_request.settings.metrics) {
      if (both_work && !is_exact(metric)) {
        add_metric(metric);
      } else if (both_work && phase_of(metric) == Phase::run && Contender::align(m_base, m_head, metric)) {
        PairedSampler(Contender::samplers(m_base, m_head, metric), {}, {}, 0).take_pair(); // one is enough
      }
    }
    const bool are_identical = !m_verdicts.empty() && m_samplers.empty();
    m_must_profile = m_request.settings.always_profile && head.spec().trace != TraceLevel::off && both_work &&
                     !are_identical && Contender::align(m_base, m_head, Metric::latency);
  }

  // Takes a pair for the first undecided metric. False if there is none, or if a side fails.
  bool take_pair() {
    for (auto& [metric, pairs] : m_samplers) {
      if (!pairs.is_over()) {
        return pairs.take_pair();
      }
    }
    return false;
  }

  // Nothing after an interrupt.
  std::optional<CaseResult> finish(const ResultSink& sink) {
    const CaseRun& base = m_base.run();
    const CaseRun& head = m_head.run();
    for (const auto& [metric, pairs] : m_samplers) {
      if (pairs.is_over()) { // or else a side failed
        m_verdicts.push_back(comparison_of(pairs, metric));
      }
    }
    std::optional<CallChanges> changes;
    if (base.is_alive() && head.is_alive()) {
      m_base.keep_figures();
      m_head.keep_figures();
      const bool is_wanted = has_changed(m_verdicts) || m_must_profile;
      if (is_wanted && head.spec().trace != TraceLevel::off && base.is_alive() && head.is_alive()) {
        sink(m_position, result_so_far()); // so that an interrupt cannot lose the verdict
        changes = Contender::find_changes(m_base, m_head);
      }
    }
    if (base.was_interrupted() || head.was_interrupted()) {
      return std::nullopt;
    }
    CaseResult result = result_so_far();
    attach_call_changes(result, std::move(changes));
    write_repro(head, result, &base);
    if (!awaits_explanation(result)) {
      m_head.run().checked.missed.reset();
    }
    return result;
  }

  bool awaits_explanation(const CaseResult& result) const {
    return m_request.settings.explain.enabled &&
           (needs_explaining(m_base.run(), m_head.run(), result) || has_changed_kernels(result));
  }

  void explain(CaseResult& result) {
    const ExplainSettings& settings = m_request.settings.explain;
    if (needs_explaining(m_base.run(), m_head.run(), result)) {
      paceline::explain(m_base, m_head, result, settings);
    } else { // it is faster
      add_layers_of_changes(m_base.run(), m_head.run(), result, waking_time() + settings.budget);
    }
  }

private:
  CaseResult result_so_far() const {
    CaseResult result = m_head.run().result();
    CaseResult of_base = m_base.run().result();
    result.elapsed += of_base.elapsed;
    attach_base(result, std::move(of_base), m_verdicts, m_request.toolchains, m_request.settings.metrics);
    conclude(m_head.run(), result);
    return result;
  }

  void add_metric(Metric metric) {
    if (!m_request.settings.always_measure && m_head.is_identical_to(m_base, metric)) {
      m_verdicts.push_back(
        {.metric = metric, .basis = Basis::identical, .verdict = Verdict::same, .low = 1, .high = 1});
      return;
    }
    if (!Contender::align(m_base, m_head, metric)) {
      return;
    }
    if (metric == Metric::latency && m_head.is_instrumented()) {
      m_head.run().log.warn(
        "both runtimes have console tracing, so kernel time is compared in place of latency");
      metric = Metric::kernel_time;
    }
    const Settings& settings = m_head.run().env().settings;
    // The seed comes from the id, so the order within a case's pairs does not depend on which other cases are
    // selected.
    const std::uint64_t seed = settings.seed + std::hash<std::string>()(id()) + m_samplers.size();
    m_samplers.emplace_back(metric, PairedSampler(Contender::samplers(m_base, m_head, metric),
                                                  verdict_rule(m_request, settings), settings.budget, seed));
  }

  std::size_t m_position;
  const CompareRequest& m_request;
  Contender m_base;
  Contender m_head;
  std::vector<std::pair<Metric, PairedSampler>> m_samplers;
  std::vector<Comparison> m_verdicts;
  bool m_must_profile = false;
};

// Nothing after an interrupt.
std::optional<CaseResult> result_of_added(CaseRun& head) {
  Contender(head).verify();
  if (head.was_interrupted()) {
    return std::nullopt;
  }
  CaseResult result = head.result();
  conclude(head, result);
  write_repro(head, result);
  mark_added(result);
  return result;
}

std::string verdict_summary(const CaseResult& result) {
  const std::vector<Comparison>& metrics = result.compared().metrics;
  const auto first = std::ranges::find(metrics, true, &Comparison::gated);
  const bool is_compared = result.outcome() == Outcome::pass && first != metrics.end();
  return fmt::format("{}: {}", result.id, is_compared ? name_of(first->verdict) : name_of(result.outcome()));
}

struct PairedRuns {
  std::vector<CaseRun> runs;
  std::vector<Partners> partners; // for each case of the request, its places among the runs
};

// A case that head no longer has is not run at all.
PairedRuns start_pairs(const CompareRequest& request, Env& env) {
  PairedRuns started;
  const auto start_one = [&](CaseStart start, const char* label) {
    start.label = label;
    CaseRun& run = started.runs.emplace_back(env, std::move(start));
    if (request.toolchains_differ && !run.spec().device.runtime.empty()) {
      run.log.warn("its device has a runtime of its own, so only the compiler varies");
    }
    return started.runs.size() - 1;
  };
  for (const auto& [base, head] : request.cases) {
    Partners& partners = started.partners.emplace_back();
    if (base && head) {
      partners.base = start_one(*base, "base");
    }
    if (head) {
      partners.head = start_one(*head, "");
    }
  }
  return started;
}

void explain_added(std::size_t position, const std::optional<CaseResult>& result, CaseRun& run,
                   const ExplainSettings& settings, ExplainLater& later) {
  if (result && settings.enabled && has_fault_to_locate(*result)) {
    later.add(position, *result, [&](CaseResult& own) { explain_alone(run, own, settings); });
  }
}

} // namespace

void compare_cases(const CompareRequest& request, Env& env, const ResultSink& sink) {
  PairedRuns started = start_pairs(request, env);
  std::vector<CaseRun>& runs = started.runs;
  prepare_all(runs, env);

  const auto finish = [&](std::size_t position, std::optional<CaseResult> result) {
    env.progress.step_done(result ? verdict_summary(*result) : "");
    if (result) {
      sink(position, std::move(*result));
    }
  };
  std::list<Contest> open;
  std::list<Contest> to_explain;
  ExplainLater later;
  const auto begin = [&](std::size_t position) {
    const auto [base, head] = started.partners[position];
    if (head) {
      env.progress.working_on(runs[*head].id());
    }
    if (base && head) {
      open.emplace_back(position, runs[*base], runs[*head], request).start();
    } else if (head) {
      const std::optional<CaseResult> result = result_of_added(runs[*head]);
      finish(position, result);
      explain_added(position, result, runs[*head], request.settings.explain, later);
    } else if (const auto& removed = request.cases[position].base) {
      finish(position, removed_case(removed->spec.id()));
    }
  };

  // Cases take turns, which spreads a noisy period on the host over many of them. Each holds scratch folders,
  // so the number of open cases is limited.
  constexpr std::size_t k_most_at_once = 64;
  const std::size_t count = request.cases.size();
  env.progress.begin("comparing", count);
  for (std::size_t next = 0; (next < count || !open.empty()) && interrupt_signal() == 0;) {
    if (next < count && open.size() < k_most_at_once) {
      begin(next++);
    } else if (Contest& contest = open.front(); contest.take_pair()) {
      open.splice(open.end(), open, open.begin());
    } else {
      env.progress.working_on(contest.id());
      const std::optional<CaseResult> result = contest.finish(sink);
      finish(contest.position(), result);
      if (result && contest.awaits_explanation(*result)) {
        later.add(contest.position(), *result, std::bind_front(&Contest::explain, &contest));
        to_explain.splice(to_explain.end(), open, open.begin());
      } else {
        open.pop_front();
      }
    }
  }
  later.explain_all(request.before_explaining, sink);
}

} // namespace paceline
