#include "report/views/ranking.hpp"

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
std::vector<Span> row_of(const Contestant& best, const Contestant& other) {
  const Estimate& fast = best.latency;
  const Estimate& slow = other.latency;
  const std::string ratio = fmt::format("{:.2f}", slow.median / fast.median);
  if (!fast.low || !fast.high || !slow.low || !slow.high || *fast.low <= 0ns || *fast.high <= 0ns) {
    return {{ratio}, {"times as fast as"}, title_of(other), {"too few runs to tell", Tone::caution}};
  }
  const std::string range = fmt::format("{:.2f} to {:.2f}", *slow.low / *fast.high, *slow.high / *fast.low);
  return {{ratio},
          {"times as fast as"},
          title_of(other),
          *slow.low > *fast.high ? Span{range, Tone::muted}
                                 : Span{range + ", so it may be noise", Tone::caution}};
}

} // namespace

void add_ranking(Document& document, const Record& record) {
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
    Table table{{{"", Align::right}, {""}, {""}, {""}}};
    for (const Contestant& one : std::span(targets).subspan(1)) {
      table.rows.push_back(row_of(targets.front(), one));
    }
    append(document, {Heading{fmt::format("{}: {} ran", title, title_of(targets.front()).text)},
                      std::move(table), SectionEnd()});
  }
}

} // namespace paceline
