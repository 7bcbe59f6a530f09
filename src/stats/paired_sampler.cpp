#include "stats/paired_sampler.hpp"

#include "stats/series.hpp"

namespace paceline {

PairedSampler::PairedSampler(Samplers samplers, const VerdictRule& rule, Duration budget, std::uint64_t seed)
  : m_samplers(std::move(samplers)),
    m_test(rule),
    m_coin(seed),
    m_budget(budget),
    // A few pairs more than noise-free data needs, so that one outlier does not prevent a verdict.
    m_fewest_pairs(samples_to_exceed(rule.comparisons) + 5) {}

bool PairedSampler::take_pair() {
  std::array<double, 2> values{};
  const std::size_t first = m_coin.coin() ? 1 : 0;
  const auto take_one = [&](std::size_t side) {
    const std::optional<Sample> sample = side == 0 ? m_samplers.base() : m_samplers.head();
    if (sample) {
      values[side] = sample->value;
      m_spent += sample->cost;
    }
    return sample.has_value();
  };
  const auto take_both = [&] { return take_one(first) && take_one(1 - first); };
  if (!(m_samplers.together ? m_samplers.together(take_both) : take_both())) {
    return false;
  }
  m_samples[0].push_back(values[0]);
  m_samples[1].push_back(values[1]);
  m_test.add(values[0], values[1]);
  return true;
}

bool PairedSampler::take_pairs_until(const IsSettled& is_settled) {
  while (!is_settled(m_test) && !is_out_of_budget()) {
    if (!take_pair()) {
      return false;
    }
  }
  return true;
}

} // namespace paceline
