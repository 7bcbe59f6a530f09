#include "experiments/variant.hpp"

#include "base/hash.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

CaseStart changed(const CaseRun& head, const Change& change) {
  CaseStart start{.spec = head.spec(),
                  .toolchain = change.toolchain,
                  .label = fmt::format("{}/{}", head.label(), hash_text(change.description).substr(0, 6))};
  start.spec.flags = change.flags;
  start.spec.reference_build.reset(); // base has passed that check, and stands in for it
  start.spec.trace = TraceLevel::off;
  return start;
}

} // namespace

Variant::Variant(Contender& base, Contender& head, const Loss& loss, const Change& change)
  : m_base(base),
    m_head(head),
    m_loss(loss),
    m_run(head.run().env(), changed(head.run(), change)),
    m_experiment{change.description} {}

// Head has been fetched and imported already.
void Variant::build() {
  m_run.prepared.model = m_head.run().prepared.model;
  m_run.prepared.source = m_head.run().prepared.source;
  ignore_error(prepare_from_source(m_run));
}

PairedSampler Variant::pairs_with_head() {
  const Settings& settings = m_run.env().settings;
  const Metric metric = m_loss.metric.value_or(Metric::latency);
  return {Contender::samplers(m_head, m_contender, metric),
          {settings.threshold, settings.margin},
          settings.budget,
          settings.seed + std::hash<std::string>()(m_run.label()) + m_samplings++};
}

const Experiment& Variant::screen() {
  const bool works = m_contender.verify() && m_contender.check_against(m_base, "base");
  m_contender.drop_outputs();
  if (const auto& doubt = m_run.checked.coverage.doubt; doubt && !m_loss.metric) {
    m_experiment.reason = shorten(*doubt, 200);
  } else if (works && !m_loss.metric) {
    m_experiment.restored = 1;
  } else if (works && m_loss.metric && m_contender.is_identical_to(m_head, *m_loss.metric)) {
    m_experiment.restored = 0;
    m_experiment.reason = "changes nothing";
  } else if (works && m_loss.metric && Contender::align(m_head, m_contender, *m_loss.metric)) {
    const double half = (1 + (1 / m_loss.ratio)) / 2;
    PairedSampler pairs = pairs_with_head();
    const auto is_settled = [&](const PairedTest& test) {
      // Where the loss dwarfs any noise, and so each pair is dear, two tell enough for a first look.
      constexpr double k_plain_loss = 3;
      return (m_loss.ratio > k_plain_loss && test.pairs() >= 2) || test.shown_above(half) ||
             test.shown_below(half);
    };
    if (pairs.take_pairs_until(is_settled)) {
      m_experiment.restored = m_loss.restored_by(pairs.test().ratio());
    }
  }
  if (const CaseFailed* const failed = m_run.failed()) {
    m_experiment.reason = shorten(first_line(failed->failure.message), 200);
  }
  return m_experiment;
}

std::optional<double> Variant::confirm() {
  if (!m_loss.metric) {
    return m_experiment.restored;
  }
  if (!Contender::align(m_head, m_contender, *m_loss.metric)) {
    return std::nullopt;
  }
  PairedSampler pairs = pairs_with_head();
  const auto is_settled = [&](const PairedTest& test) {
    constexpr double k_precision = 0.3; // of the loss
    const auto interval = test.verdict() != Verdict::inconclusive ? test.interval() : std::nullopt;
    return interval && m_loss.restored_by(interval->low) - m_loss.restored_by(interval->high) < k_precision;
  };
  return pairs.take_pairs_until(is_settled) && pairs.test().verdict() == Verdict::faster
           ? std::optional(m_loss.restored_by(pairs.test().ratio()))
           : std::nullopt;
}

} // namespace paceline
