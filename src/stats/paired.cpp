#include "stats/paired.hpp"

#include <algorithm>
#include <cmath>

namespace paceline {

void PairedTest::add(double base, double head) {
  constexpr double k_least_gate = 1e-3; // a threshold of 0 must not make the scale 0
  constexpr std::size_t k_fewest_for_spread = 3;
  const double gate = std::max(std::log1p(m_rule.threshold), k_least_gate);
  m_scales.push_back(pairs() < k_fewest_for_spread ? gate : std::max(robust_spread(m_shifts), gate / 2));
  m_shifts.push_back(base == head ? 0 : std::log(std::max(head, 1e-9) / std::max(base, 1e-9)));
}

double PairedTest::ratio() const {
  return std::exp(median(m_shifts));
}

bool PairedTest::shown_beyond(double side, double shift, double evidence) const {
  return bets_reach(evidence, pairs(), [&](std::size_t i) {
    return std::clamp(side * (m_shifts[i] - shift) / m_scales[i], -1.0, 1.0);
  });
}

bool PairedTest::shown_above(double ratio, double evidence) const {
  return shown_beyond(k_above, std::log(ratio), evidence);
}

bool PairedTest::shown_below(double ratio, double evidence) const {
  return shown_beyond(k_below, std::log(ratio), evidence);
}

Verdict PairedTest::verdict() const {
  const double alarm = evidence_needed(m_rule.comparisons);
  if (shown_above(1 + m_rule.threshold, alarm)) {
    return Verdict::slower;
  }
  if (shown_below(1 / (1 + m_rule.threshold), alarm)) {
    return Verdict::faster;
  }
  return shown_below(1 + m_rule.margin) && shown_above(1 / (1 + m_rule.margin)) ? Verdict::same
                                                                                : Verdict::inconclusive;
}

// One confidence bound of the log ratio, found by inverting the test with a binary search. k_above gives the
// lower bound.
std::optional<double> PairedTest::bound(double side) const {
  constexpr double k_beyond_all = 100;
  double shown = -side * k_beyond_all;
  double unshown = side * k_beyond_all;
  if (!shown_beyond(side, shown, evidence_needed())) {
    return std::nullopt;
  }
  while (std::abs(unshown - shown) > 1e-6) {
    const double middle = (shown + unshown) / 2;
    (shown_beyond(side, middle, evidence_needed()) ? shown : unshown) = middle;
  }
  return shown;
}

std::optional<Interval> PairedTest::interval() const {
  const auto low = bound(k_above);
  const auto high = bound(k_below);
  if (!low || !high) {
    return std::nullopt;
  }
  const auto [least, most] = std::minmax({std::exp(*low), std::exp(*high), ratio()});
  return Interval{least, most};
}

Verdict verdict_of(const std::optional<Interval>& ratio, const VerdictRule& rule) {
  if (!ratio) {
    return Verdict::inconclusive;
  }
  if (ratio->low > 1 + rule.threshold || ratio->high < 1 / (1 + rule.threshold)) {
    return ratio->low > 1 ? Verdict::slower : Verdict::faster;
  }
  return ratio->low > 1 / (1 + rule.margin) && ratio->high < 1 + rule.margin ? Verdict::same
                                                                             : Verdict::inconclusive;
}

} // namespace paceline
