#include "experiments/variant.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

CaseStart changed(const Inquiry& inquiry, const Change& change) {
  const CaseRun& head = inquiry.head->run();
  CaseStart start{.spec = head.spec(),
                  .toolchain = change.toolchain,
                  .label = fmt::format("{}/{}", head.label(), hash_text(change.description).substr(0, 6)),
                  .deadline = inquiry.deadline};
  start.spec.flags = change.flags;
  if (inquiry.base != inquiry.head) { // base matched the reference, so it can replace it
    start.spec.reference_build.reset();
  }
  start.spec.trace = TraceLevel::off;
  return start;
}

std::optional<Share> share_in(const PairedTest& test, const Loss& loss) {
  const std::optional<Interval> ratios = test.interval();
  if (!ratios) {
    return std::nullopt;
  }
  return Share{loss.restored_by(test.ratio()),
               {loss.restored_by(ratios->high), loss.restored_by(ratios->low)}};
}

} // namespace

bool Inquiry::is_out_of_time() const {
  return interrupt_signal() != 0 || waking_time() >= deadline || (loss.metric && !head->run().is_alive());
}

Built Inquiry::built(const CaseRun& run) const {
  const CaseFailed* const failed = run.failed();
  Built result{.is_unusable = failed != nullptr && failed->kind == CaseFailed::Kind::error};
  if (const std::string& module = run.prepared.module.sha256; !module.empty()) {
    const Flags& flags = run.spec().flags;
    // Different flags can give the same module at a different compile cost.
    const bool is_of_compiling =
      loss.metric && phase_of(*loss.metric) == Phase::compile && !is_exact(*loss.metric);
    const FlagList others = is_of_compiling ? flags.compile : merge_flags(flags.run, flags.benchmark);
    result.identity = Hasher().field(module).fields(others.words()).finish();
  }
  return result;
}

Variant::Variant(Inquiry& inquiry, const Change& change)
  : m_inquiry(inquiry), m_run(inquiry.head->run().env(), changed(inquiry, change)) {}

// Head has been fetched and imported already.
Built Variant::build(const Deadline& deadline) {
  const CaseRun& head = m_inquiry.head->run();
  m_run.placement = head.placement;
  m_run.prepared.model = head.prepared.model;
  m_run.prepared.source = head.prepared.source;
  m_run.set_deadline(deadline.value_or(m_inquiry.deadline));
  ignore_error(prepare_from_source(m_run));
  m_run.set_deadline(m_inquiry.deadline);
  return m_inquiry.built(m_run);
}

std::optional<PairedSampler> Variant::pairs_with(Contender& rival, Metric metric,
                                                 const IsSettled& is_settled) {
  if (!Contender::align(rival, m_contender, metric)) {
    return std::nullopt;
  }
  const Settings& settings = m_run.env().settings;
  PairedSampler pairs(Contender::samplers(rival, m_contender, metric), {settings.threshold, settings.margin},
                      settings.budget,
                      settings.seed + std::hash<std::string>()(m_run.label()) + m_samplings++);
  const auto must_stop = [&](const PairedTest& test) {
    if (is_settled(test)) {
      return true;
    }
    // Head's runs have no deadline of their own, so stop if one more pair would overrun it.
    const Duration one_pair =
      pairs.spent() / static_cast<std::int64_t>(std::max<std::size_t>(test.pairs(), 1));
    if (waking_time() + one_pair > m_inquiry.deadline) {
      m_inquiry.deadline = waking_time();
    }
    return m_inquiry.is_out_of_time();
  };
  return pairs.take_pairs_until(must_stop) ? std::optional(pairs) : std::nullopt;
}

bool Variant::gives_bases_outputs(const std::string& base_name) {
  const bool works = m_contender.verify() && m_contender.check_against(*m_inquiry.base, base_name);
  m_contender.drop_outputs();
  return works;
}

Screening Variant::screen() {
  const Loss& loss = m_inquiry.loss;
  const bool works = gives_bases_outputs();
  Screening screening;
  if (const auto& doubt = m_run.checked.coverage.doubt; doubt && !loss.metric) {
    screening.reason = shorten(*doubt, 200);
  } else if (works && !loss.metric) {
    screening.restored = 1;
  } else if (works && loss.metric) {
    const double half = (1 + (1 / loss.ratio)) / 2;
    const auto is_settled = [&](const PairedTest& test) {
      // If the loss dwarfs any noise, three pairs are enough for a first look, and each of them is slow.
      constexpr double k_plain_loss = 3;
      return (loss.ratio > k_plain_loss && test.pairs() >= 3) || test.shown_above(half) ||
             test.shown_below(half);
    };
    if (const auto pairs = pairs_with(*m_inquiry.head, *loss.metric, is_settled)) {
      screening.restored = loss.restored_by(pairs->test().ratio());
    }
  }
  if (const CaseFailed* const failed = m_run.failed()) {
    screening.reason = shorten(first_line(failed->failure.message), 200);
  }
  return screening;
}

std::optional<Share> Variant::confirm() {
  const Loss& loss = m_inquiry.loss;
  if (!loss.metric) {
    // An intermittent fault may not have shown in the first call.
    constexpr int k_repeats = 3;
    for (int repeat = 0; repeat < k_repeats; ++repeat) {
      if (!gives_bases_outputs()) {
        return std::nullopt;
      }
    }
    return Share{1, {1, 1}};
  }
  const auto pairs = pairs_with(*m_inquiry.head, *loss.metric, [&](const PairedTest& so_far) {
    const std::optional<Share> share = share_in(so_far, loss);
    return share && share->is_precise();
  });
  return pairs ? share_in(pairs->test(), loss) : std::nullopt;
}

std::vector<Built> Variants::build(const std::vector<Candidate>& batch, const Deadline& deadline) {
  const CaseRun& head = m_inquiry.head->run();
  const Flags& base_flags = m_inquiry.base->run().spec().flags;
  for (const Candidate& candidate : batch) {
    const Change change{candidate.description(), flags_with(candidate, base_flags, head.spec().flags),
                        head.toolchain()};
    m_variants.try_emplace(change.description, m_inquiry, change);
  }
  head.env().progress.working_on(batch.front().description());
  std::vector<Built> built(batch.size());
  parallel_for(batch.size(), batch.size(),
               [&](std::size_t index) { built[index] = of(batch[index]).build(deadline); });
  return built;
}

} // namespace paceline
