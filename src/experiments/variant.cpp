#include "experiments/variant.hpp"

#include "base/hash.hpp"
#include "stages/prepare/bind.hpp"
#include "stages/prepare/compile.hpp"

namespace paceline {

Variant::Variant(Env& env, Contender& base, Contender& head, const Loss& loss, std::string change)
  : m_env(env),
    m_base(base),
    m_head(head),
    m_loss(loss),
    m_trial(head.trial().spec, head.trial().toolchain),
    m_side(env, m_trial),
    m_experiment{std::move(change)} {
  m_trial.label = fmt::format("{}/{}", head.trial().label, hash_text(m_experiment.change).substr(0, 6));
  m_trial.spec.reference_build.reset(); // base has passed that check, and stands in for it
  m_trial.result.setup.source_sha256 = head.trial().result.setup.source_sha256;
}

// Head has been fetched and imported already.
bool Variant::build() {
  m_trial.result.setup.flags = flags().compile.words();
  m_trial.result.setup.run_flags = merge_flags(flags().run, flags().benchmark).words();
  return attempt(m_env, m_trial, [&]() -> Result<> {
    TRY(compile(m_env, m_trial));
    return bind(m_env, m_trial);
  });
}

PairedSampler Variant::duel_with_head() {
  const Settings& settings = m_env.settings;
  const Metric metric = m_loss.metric.value_or(Metric::latency);
  return {m_head.sampler(metric),
          m_side.sampler(metric),
          {settings.threshold, settings.margin},
          settings.budget,
          settings.seed + std::hash<std::string>()(m_trial.label) + m_duels++};
}

const Experiment& Variant::screen() {
  const bool works = m_side.verify() && m_side.check_against(m_base, "base");
  m_side.drop_outputs();
  if (works && !m_loss.metric) {
    m_experiment.restored = 1;
  } else if (works && m_loss.metric && m_side.is_identical_to(m_head, *m_loss.metric)) {
    m_experiment.restored = 0;
    m_experiment.reason = "changes nothing";
  } else if (works && m_loss.metric && Contender::align(m_head, m_side, *m_loss.metric)) {
    const double half = (1 + (1 / m_loss.ratio)) / 2;
    PairedSampler duel = duel_with_head();
    const auto is_settled = [&](const PairedTest& test) {
      // Where the loss dwarfs any noise, and so each pair is dear, two tell enough for a first look.
      constexpr double k_plain_loss = 3;
      return (m_loss.ratio > k_plain_loss && test.pairs() >= 2) || test.shown_above(half) ||
             test.shown_below(half);
    };
    if (duel.take_pairs_until(is_settled)) {
      m_experiment.restored = m_loss.restored_by(duel.test().ratio());
    }
  }
  if (const auto& failure = m_trial.result.failure()) {
    m_experiment.reason = shorten(first_line(failure->message), 200);
  }
  return m_experiment;
}

std::optional<double> Variant::confirm() {
  if (!m_loss.metric) {
    return m_experiment.restored;
  }
  if (!Contender::align(m_head, m_side, *m_loss.metric)) {
    return std::nullopt;
  }
  PairedSampler duel = duel_with_head();
  const auto is_settled = [&](const PairedTest& test) {
    constexpr double k_precision = 0.3; // of the loss
    const auto interval = test.verdict() != Verdict::inconclusive ? test.interval() : std::nullopt;
    return interval && m_loss.restored_by(interval->low) - m_loss.restored_by(interval->high) < k_precision;
  };
  return duel.take_pairs_until(is_settled) && duel.test().verdict() == Verdict::faster
           ? std::optional(m_loss.restored_by(duel.test().ratio()))
           : std::nullopt;
}

} // namespace paceline
