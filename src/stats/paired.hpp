#pragma once

#include "stats/betting.hpp"
#include "stats/order.hpp"

#include <cstdint>
#include <optional>

namespace paceline {

enum class Verdict : std::uint8_t { slower, faster, same, inconclusive };

constexpr auto enum_names(Verdict /*tag*/) {
  return std::array{"slower", "faster", "same", "inconclusive"};
}

struct VerdictRule {
  double threshold = 0.01;     // the smallest change to report
  double margin = 0.03;        // the largest change that still counts as `same`
  std::size_t comparisons = 1; // the number in the whole run, for the Bonferroni correction
};

// An anytime-valid confidence sequence for head / base, built by betting on the log ratios of pairs. The
// order within each pair must be random. That makes its log ratio symmetric about the true one whatever the
// host's noise, so every result is valid whenever sampling stops.
class PairedTest {
public:
  explicit PairedTest(VerdictRule rule = {}) : m_rule(rule) {}

  void add(double base, double head);

  std::size_t pairs() const { return m_shifts.size(); }
  double ratio() const;
  Verdict verdict() const;
  // The 95% confidence interval, or nothing until there are enough pairs to bound both sides.
  std::optional<Interval> interval() const;

  bool shown_above(double ratio, double evidence = evidence_needed()) const;
  bool shown_below(double ratio, double evidence = evidence_needed()) const;

private:
  bool shown_beyond(double side, double shift, double evidence) const;
  std::optional<double> bound(double side) const;

  VerdictRule m_rule;
  std::vector<double> m_shifts; // ln(head / base)
  std::vector<double> m_scales; // the scale of each pair's bet, computed from earlier pairs only
};

// The verdict that an interval for head / base gives by itself.
Verdict verdict_of(const std::optional<Interval>& ratio, const VerdictRule& rule);

} // namespace paceline
