#include "report/parts/case_parts.hpp"

#include "base/enum.hpp"
#include "plan/case.hpp"
#include "report/parts/groups.hpp"

#include <cmath>

namespace paceline {
namespace {

constexpr std::size_t k_ids_shown = 3;

Tone tone_of(Outcome outcome) {
  switch (outcome) {
  case Outcome::pass:
    return Tone::good;
  case Outcome::xfail:
  case Outcome::skip:
    return Tone::muted;
  case Outcome::flaky:
    return Tone::caution;
  case Outcome::fail:
  case Outcome::xpass:
  case Outcome::error:
    break;
  }
  return Tone::bad;
}

} // namespace

std::string list_ids(const Strings& ids) {
  const auto shown = std::min(ids.size(), k_ids_shown);
  const std::string names = join({ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(shown)}, ", ");
  return shown == ids.size() ? names : fmt::format("{} and {} more", names, ids.size() - shown);
}

Span outcome_span(Outcome outcome) {
  return {std::string(name_of(outcome)), tone_of(outcome)};
}

Span verification_span(const CaseResult& result) {
  switch (result.verification.status) {
  case VerificationStatus::match:
    return {"match"};
  case VerificationStatus::mismatch:
    return {"mismatch", Tone::bad};
  case VerificationStatus::unchecked:
    break;
  }
  return {result.latency || result.kernel_time || result.verification.reason ? "unchecked" : "",
          Tone::caution};
}

Span largest_error_span(const CaseResult& result) {
  const Verification& verification = result.verification;
  return {verification.status == VerificationStatus::match
            ? fmt::format("{:.1g}", verification.max_abs_error.value_or(0))
            : ""};
}

Span verdict_span(const Comparison& comparison) {
  const auto gated = [&](Tone tone) { return comparison.gated ? tone : Tone::muted; };
  switch (comparison.verdict) {
  case Verdict::slower:
    return {format_change(comparison.ratio, comparison.metric), gated(Tone::bad)};
  case Verdict::faster:
    return {format_change(comparison.ratio, comparison.metric), gated(Tone::good)};
  case Verdict::inconclusive:
    return {"inconclusive", gated(Tone::caution)};
  case Verdict::same:
    break;
  }
  return {"same", gated(Tone::plain)};
}

std::string describe_values(const Comparison& comparison) {
  return fmt::format("{} to {}", format_metric(comparison.metric, comparison.base.value_or(0)),
                     format_metric(comparison.metric, comparison.head.value_or(0)));
}

std::string why_unchecked(const CaseResult& result) {
  return result.verification.reason.value_or("its outputs were not compared with anything");
}

std::string describe_toolchain(const ToolchainRecord& toolchain) {
  const auto or_unnumbered = [](const std::string& version) {
    return version.empty() ? "(a build without a version)" : version;
  };
  const bool mixed = !toolchain.runtime_version.empty() && toolchain.runtime_version != toolchain.version;
  return fmt::format("IREE {}{}", or_unnumbered(toolchain.version),
                     mixed ? " with runtime " + toolchain.runtime_version : "");
}

std::string describe_spread(const Estimate& estimate) {
  if (!estimate.low || !estimate.high) {
    return "too few runs";
  }
  const auto percent = [&](Nanoseconds end) { return 100 * ((to_ns(end) / to_ns(estimate.median)) - 1); };
  return fmt::format("-{:.1f}% +{:.1f}%", std::abs(percent(*estimate.low)), percent(*estimate.high));
}

std::string describe_rate(const CaseResult& result) {
  return result.rate ? format_rate(result.rate->per_second, result.rate->unit) : "";
}

std::string share_bar(double share) {
  constexpr std::array k_eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length =
    static_cast<std::size_t>(std::lround(std::clamp(std::isfinite(share) ? share : 0, 0.0, 1.0) * 80));
  std::string bar;
  for (std::size_t i = 0; i < length / 8; ++i) {
    bar += "█";
  }
  return bar + k_eighths[length % 8];
}

void add_note_on_memory(Document& document, const Record& record, bool (*shows_memory)(const CaseResult&)) {
  if (std::ranges::any_of(record.cases, [&](const CaseResult& result) {
        return shows_memory(result) && !is_cpu({.driver = result.setup.driver});
      })) {
    document.emplace_back(
      line_of("On a GPU, memory includes the driver's own buffers, which can exceed 100 MB.", Tone::muted));
  }
}

Line log_line(const std::string& log) {
  return {{{"The tool's output is in ", Tone::muted}, path_span(log)}};
}

Line bug_report_line(const std::string& folder) {
  return {{{"A bug report for IREE is in "}, path_span(folder + "/issue.md")}};
}

void add_failure_details(Document& document, const CaseResult& result) {
  if (const Failure* const failure = result.failure()) {
    document.emplace_back(Quote{failure->message});
    if (failure->log) {
      document.emplace_back(log_line(*failure->log));
    }
  }
  document.emplace_back(CommandLog{result.commands});
  if (result.repro) {
    // In a conformance case, the stock tool is the judge.
    const bool is_wrong = !result.conformance && result.verification.status == VerificationStatus::mismatch;
    document.emplace_back(Line{{path_span(*result.repro + "/repro.sh"),
                                {" runs it with IREE's own tools", Tone::muted},
                                {is_wrong ? ", whose tolerance may let it pass." : ".", Tone::muted}}});
  }
}

void add_failure_section(Document& document, const CaseResult& result) {
  if (const Failure* const failure = result.failure()) {
    document.emplace_back(Heading{
      fmt::format("{}: {} in the {} stage", result.id, name_of(failure->kind), name_of(failure->stage))});
    add_failure_details(document, result);
  }
}

Line totals_line(const std::vector<Span>& states) {
  Groups<Tone> by_state;
  for (const Span& state : states) {
    by_state.add(state.text, state.tone);
  }
  Line line = line_of(count_of(states.size(), "case"));
  std::vector groups(by_state.begin(), by_state.end());
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  for (const auto& [state, tones] : groups) {
    line.spans.push_back({line.spans.size() == 1 ? ": " : ", "});
    line.spans.push_back({fmt::format("{} {}", tones.size(), state), tones.front()});
  }
  return line;
}

Line totals_line(const std::vector<Span>& states, const Record& record) {
  Line line = totals_line(states);
  const auto unchecked = std::ranges::count_if(record.cases, [&](const CaseResult& result) {
    return objection_to(result, record) == Objection::unchecked;
  });
  if (unchecked > 0) {
    line.spans.push_back({fmt::format(" ({} unchecked)", unchecked), Tone::bad});
  }
  if (const Shortfall shortfall = shortfall_of(record); shortfall != Shortfall::none) {
    line.spans.push_back({fmt::format("; {}", name_of(shortfall)), Tone::bad});
  }
  return line;
}

Line outcome_totals(const Record& record) {
  std::vector<Span> states(record.cases.size());
  std::ranges::transform(record.cases, states.begin(), [](const CaseResult& result) {
    return result.measured_on
             ? Span{fmt::format("{} ON A FALLBACK", name_of(result.outcome())), Tone::caution}
             : outcome_span(result.outcome());
  });
  return totals_line(states, record);
}

} // namespace paceline
