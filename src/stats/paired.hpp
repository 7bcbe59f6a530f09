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
  double margin = 0.03;        // the largest to call the same
  std::size_t comparisons = 1; // in the whole run, which share one chance of a false alarm
};

// What pairs of processes say about head / base. A fair coin must have ordered each pair. That makes the
// pair's log ratio symmetric about the true one, whatever the host does, and so every answer holds however
// sampling stops.
class PairedTest {
public:
  explicit PairedTest(VerdictRule rule = {}) : m_rule(rule) {}

  void add(double base, double head);

  std::size_t pairs() const { return m_shifts.size(); }
  double ratio() const;
  Verdict verdict() const;
  // At 95%. Nothing while the pairs bound the ratio on at most one side.
  std::optional<Interval> interval() const;

  bool shown_above(double ratio, double evidence = evidence_needed()) const;
  bool shown_below(double ratio, double evidence = evidence_needed()) const;

private:
  bool shown_beyond(double side, double shift, double evidence) const;
  std::optional<double> bound(double side) const;

  VerdictRule m_rule;
  std::vector<double> m_shifts; // ln(head / base)
  std::vector<double> m_scales; // for each pair, from the earlier ones only
};

// The verdict that an interval for head / base gives by itself.
Verdict verdict_of(const std::optional<Interval>& ratio, const VerdictRule& rule);

} // namespace paceline
