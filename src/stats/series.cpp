#include "stats/series.hpp"

#include "stats/betting.hpp"

#include <algorithm>
#include <cmath>

namespace paceline {
namespace {

// A sign test by betting of whether the median lies on `side` of `value`. `tie` is the payoff of a sample
// that equals `value`.
bool median_lies(double side, double value, std::span<const double> samples, double goal, double tie) {
  return bets_reach(goal, samples.size(), [&](std::size_t i) {
    const double beyond = side * (samples[i] - value);
    return beyond == 0 ? tie : std::copysign(1.0, beyond);
  });
}

// One confidence bound of the median: the tightest sample at which the sign test still rejects. k_above gives
// the lower bound.
std::optional<double> bound(double side, std::span<const double> samples) {
  std::vector<double> candidates(samples.begin(), samples.end());
  std::ranges::sort(candidates, {}, [&](double value) { return side * value; });
  const auto first_unproven = std::ranges::partition_point(
    candidates, [&](double value) { return median_lies(side, value, samples, evidence_needed(), 1); });
  return first_unproven == candidates.begin() ? std::nullopt : std::optional(*(first_unproven - 1));
}

} // namespace

std::optional<Interval> median_interval(std::span<const double> samples) {
  const auto low = bound(k_above, samples);
  const auto high = bound(k_below, samples);
  if (!low || !high) {
    return std::nullopt;
  }
  // When the host drifts, the two bounds can cross or exclude the sample median, so the interval is widened
  // to cover all three.
  const auto [least, most] = std::minmax({*low, *high, median(samples)});
  return Interval{least, most};
}

LimitStatus decide_limit(std::span<const double> samples, double limit, std::size_t gates) {
  if (median_lies(k_above, limit, samples, evidence_needed(gates), 0)) {
    return LimitStatus::exceeded;
  }
  return median_lies(k_below, limit, samples, evidence_needed(), 0) ? LimitStatus::within
                                                                    : LimitStatus::undecided;
}

std::size_t samples_to_exceed(std::size_t gates) {
  std::size_t count = k_fewest_samples;
  while (!bets_reach(evidence_needed(gates), count, [](std::size_t) { return 1.0; })) {
    ++count;
  }
  return count;
}

} // namespace paceline
