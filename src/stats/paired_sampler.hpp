#pragma once

#include "base/random.hpp"
#include "base/units.hpp"
#include "stats/paired.hpp"

#include <functional>
#include <vector>

namespace paceline {

struct Sample {
  double value = 0;
  Duration cost{}; // the time that it took to get
};

// Takes one sample from a fresh process, or gives nothing if its side has failed.
using Sampler = std::function<std::optional<Sample>()>;

struct Samplers {
  Sampler base;
  Sampler head;
  // An optional wrapper around the two samples of a pair, which can keep other work from running between
  // them.
  std::function<bool(const std::function<bool()>& take_both)> together;
};

using IsSettled = std::function<bool(const PairedTest&)>;

// Pairs of samples of one metric from two sides, each pair in the order of a new coin flip.
class PairedSampler {
public:
  PairedSampler(Samplers samplers, const VerdictRule& rule, Duration budget, std::uint64_t seed);

  // One more pair. False if a side failed.
  bool take_pair();
  // Takes pairs until `is_settled`, or until the budget is spent. False if a side failed.
  bool take_pairs_until(const IsSettled& is_settled);

  // A minimum number of pairs is taken even over budget, because fewer could never give a verdict.
  bool is_out_of_budget() const { return m_spent >= m_budget && m_test.pairs() >= m_fewest_pairs; }
  bool is_over() const { return m_test.verdict() != Verdict::inconclusive || is_out_of_budget(); }

  Duration spent() const { return m_spent; }
  const PairedTest& test() const { return m_test; }
  const std::vector<double>& base_samples() const { return m_samples[0]; }
  const std::vector<double>& head_samples() const { return m_samples[1]; }

private:
  Samplers m_samplers;
  std::array<std::vector<double>, 2> m_samples;
  PairedTest m_test;
  Random m_coin;
  Duration m_budget;
  Duration m_spent{};
  std::size_t m_fewest_pairs;
};

} // namespace paceline
