#include "report/views/case_parts.hpp"

#include "base/enum.hpp"
#include "plan/case.hpp"
#include "report/views/fault.hpp"

#include <cmath>
#include <set>

namespace paceline {
namespace {

constexpr std::size_t k_ids_shown = 3;
constexpr std::size_t k_messages_shown = 10;

// Values gathered under keys, in the order in which the keys first came.
template <typename T>
class Groups {
public:
  void add(const std::string& key, T value) {
    const auto [position, is_new] = m_positions.try_emplace(key, m_groups.size());
    if (is_new) {
      m_groups.emplace_back(key, std::vector<T>());
    }
    m_groups[position->second].second.push_back(std::move(value));
  }

  auto begin() const { return m_groups.begin(); }
  auto end() const { return m_groups.end(); }
  bool empty() const { return m_groups.empty(); }

private:
  std::map<std::string, std::size_t> m_positions;
  std::vector<std::pair<std::string, std::vector<T>>> m_groups;
};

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

Strings warnings_once_tuned(const CaseResult& result) {
  Strings warnings;
  for (const std::string& warning :
       result.tuning&& result.tuning->tuned ? result.tuning->tuned->warnings : Strings()) {
    if (!has(result.warnings, warning)) {
      warnings.push_back("once tuned, " + warning);
    }
  }
  return warnings;
}

Strings warnings_of(const CaseResult& result) {
  Strings warnings = result.warnings;
  // That a model without expectations is unchecked is no news.
  if (const Verification& verification = result.verification;
      verification.reference && verification.reason && !result.conformance) {
    warnings.push_back(*verification.reason);
  }
  for (const std::string& diagnostic : result.compile ? result.compile->diagnostics : Strings{}) {
    warnings.push_back(contains(diagnostic, "error: ")
                         ? "iree-compile succeeded despite an error, so a flag may have had no effect: " +
                             diagnostic
                         : "iree-compile: " + diagnostic);
  }
  if (result.profile && result.profile->status != ProfileStatus::complete) {
    const bool partial = result.profile->status == ProfileStatus::partial;
    warnings.push_back(
      fmt::format("{} kernel table: {}", partial ? "incomplete" : "no", result.profile->reason));
  }
  append(warnings, warnings_once_tuned(result));
  if (result.trace && !result.trace->file) {
    warnings.push_back("no full trace: " + result.trace->reason);
  }
  for (const LimitResult& limit : result.limits) {
    if (!limit.repeats.empty() && limit.status == LimitStatus::within) {
      warnings.push_back(fmt::format(
        "{} was {} at first, over the limit of {} from its history, but {} when measured again",
        name_of(limit.metric), format_metric(limit.metric, limit.value.value_or(0)),
        format_metric(limit.metric, limit.bound), format_metric(limit.metric, limit.repeats.back())));
    }
    if (limit.status == LimitStatus::undecided) {
      warnings.push_back(
        fmt::format("{} is {}, too close to the limit of {} to tell; a larger --budget may decide it",
                    name_of(limit.metric), format_metric(limit.metric, limit.value.value_or(0)),
                    format_metric(limit.metric, limit.bound)));
    }
  }
  return warnings;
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
    return {fmt::format("match ({:.1g})", result.verification.max_abs_error.value_or(0))};
  case VerificationStatus::mismatch:
    return {"mismatch", Tone::bad};
  case VerificationStatus::unchecked:
    break;
  }
  return {result.latency || result.kernel_time || result.verification.reason ? "unchecked" : "",
          Tone::caution};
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

void add_warnings(Document& document, const std::vector<const CaseResult*>& results) {
  Groups<std::string> ids_by_warning;
  for (const CaseResult* result : results) {
    for (const std::string& warning : warnings_of(*result)) {
      ids_by_warning.add(warning, result->id);
    }
  }
  if (!ids_by_warning.empty()) {
    document.emplace_back(Heading{"Warnings", Tone::caution});
  }
  for (const auto& [warning, ids] : ids_by_warning) {
    document.emplace_back(Line{{{list_ids(ids) + ": ", Tone::strong}, {warning}}});
  }
}

void add_failures(Document& document, const std::vector<const CaseResult*>& results) {
  Groups<const CaseResult*> by_signature;
  for (const CaseResult* result : results) {
    if (result->outcome() == Outcome::xpass) {
      document.emplace_back(Heading{fmt::format("{}: passed unexpectedly", result->id), Tone::bad});
      document.emplace_back(
        line_of(fmt::format("if that is for good, remove its xfail ({})", result->reason.value_or(""))));
    } else if (result->failure() != nullptr && result->outcome() != Outcome::xfail) {
      by_signature.add(fmt::format("{} {}", name_of(result->failure()->stage), result->failure()->signature),
                       result);
    }
  }
  for (const auto& [signature, group] : by_signature) {
    Strings ids(group.size());
    std::ranges::transform(group, ids.begin(), &CaseResult::id);
    const Failure& failure = *group.front()->failure();
    document.emplace_back(Heading{
      fmt::format("{}: {} in the {} stage", list_ids(ids), name_of(failure.kind), name_of(failure.stage)),
      Tone::bad});
    std::set<std::string> shown;
    for (const CaseResult* result : group) {
      if (shown.size() < k_messages_shown && shown.insert(result->failure()->message).second) {
        add_failure_details(document, *result);
      }
    }
  }
}

void add_failure_details(Document& document, const CaseResult& result) {
  if (const Failure* const failure = result.failure()) {
    document.emplace_back(Quote{failure->message});
    if (failure->log) {
      document.emplace_back(line_of("the tool's output is in " + *failure->log, Tone::muted));
    }
  }
  document.emplace_back(Commands{result.commands});
  if (result.repro) {
    // In a conformance case, the stock tool is the judge.
    const bool is_wrong = !result.conformance && result.verification.status == VerificationStatus::mismatch;
    document.emplace_back(line_of(fmt::format("{}/repro.sh runs it with stock tools{}", *result.repro,
                                              is_wrong ? ", whose own tolerance may let it pass" : ""),
                                  Tone::muted));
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
    line.spans.push_back({fmt::format("; {} unchecked", unchecked), Tone::bad});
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

Document problems_of(const std::vector<const CaseResult*>& results, const Record& record) {
  Document document;
  add_warnings(document, results);
  add_failures(document, results);
  Groups<std::string> unchecked_by_reason;
  for (const CaseResult& result : record.cases) {
    // With a reference, the reason is among the warnings already.
    if (objection_to(result, record) == Objection::unchecked && !result.verification.reference) {
      unchecked_by_reason.add(why_unchecked(result), result.id);
    }
  }
  for (const auto& [reason, ids] : unchecked_by_reason) {
    append(document, {Heading{list_ids(ids) + ": unchecked", Tone::bad}, Quote{reason}});
  }
  add_faults(document, record);
  document.emplace_back(SectionEnd{});
  for (const std::string& warning : record.warnings) {
    document.emplace_back(line_of(warning, Tone::caution));
  }
  return document;
}

} // namespace paceline
