#include "stats/paired_sampler.hpp"

#include "stats/series.hpp"

namespace paceline {

PairedSampler::PairedSampler(Sampler base, Sampler head, const VerdictRule& rule, Duration budget,
                             std::uint64_t seed)
  : m_samplers{std::move(base), std::move(head)},
    m_test(rule),
    m_coin(seed),
    m_budget(budget),
    // A few more than a flawless run needs, so that one disturbed pair does not cost the verdict.
    m_fewest_pairs(samples_to_exceed(rule.comparisons) + 5) {}

bool PairedSampler::take_pair() {
  std::array<double, 2> values{};
  const std::size_t first = m_coin.coin() ? 1 : 0;
  for (const std::size_t side : {first, 1 - first}) {
    const std::optional<Sample> sample = m_samplers[side]();
    if (!sample) {
      return false;
    }
    values[side] = sample->value;
    m_spent += sample->cost;
  }
  m_samples[0].push_back(values[0]);
  m_samples[1].push_back(values[1]);
  m_test.add(values[0], values[1]);
  return true;
}

bool PairedSampler::take_pairs_until(const std::function<bool(const PairedTest&)>& is_settled) {
  while (!is_settled(m_test) && !is_out_of_budget()) {
    if (!take_pair()) {
      return false;
    }
  }
  return true;
}

} // namespace paceline
