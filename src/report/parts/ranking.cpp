#include "report/parts/ranking.hpp"

namespace paceline {
namespace {

struct Contestant {
  std::string target;
  Estimate latency;
  bool is_checked = false;
};

Span title_of(const Contestant& one) {
  return {one.target + (one.is_checked ? "" : " (unchecked)"), one.is_checked ? Tone::strong : Tone::caution};
}

// The ends of the range are the furthest that the two intervals allow.
Line lead_over(const Contestant& other, const Contestant& best) {
  const Estimate& fast = best.latency;
  const Estimate& slow = other.latency;
  Line line{{{format_factor(fast.median / slow.median) + " faster than "}, title_of(other)}};
  if (!fast.low || !fast.high || !slow.low || !slow.high || *slow.low <= 0ns || *fast.low <= 0ns) {
    line.spans.push_back({", from too few runs to tell", Tone::caution});
  } else if (*slow.low > *fast.high) {
    line.spans.push_back(
      {fmt::format(" ({})", format_change(*fast.low / *slow.high, *fast.high / *slow.low)), Tone::muted});
  } else {
    line.spans.push_back({", which may be noise", Tone::caution});
  }
  return line;
}

} // namespace

std::vector<Finding> fastest_targets(const Record& record) {
  std::vector<Finding> findings;
  std::map<std::string, std::vector<Contestant>> by_model;
  for (const CaseResult& result : record.cases) {
    const std::vector<std::string_view> parts = split(result.id, '/');
    // A time from a fallback is that of another device.
    if (parts.size() == 3 && result.latency && result.latency->median > 0ns && !result.measured_on) {
      by_model[fmt::format("{} on {}", parts[0], parts[2])].push_back(
        {std::string(parts[1]), *result.latency, result.verification.status == VerificationStatus::match});
    }
  }
  for (auto& [title, targets] : by_model) {
    if (targets.size() < 2) {
      continue;
    }
    std::ranges::stable_sort(targets, {}, [](const Contestant& one) { return one.latency.median; });
    Finding& finding = findings.emplace_back(Finding{Line{
      {{fmt::format("For {}, the fastest target is ", title)}, title_of(targets.front()), {". It is:"}}}});
    for (const Contestant& one : std::span(targets).subspan(1)) {
      finding.notes.push_back(lead_over(one, targets.front()));
    }
  }
  return findings;
}

} // namespace paceline
