#include "report/views/compare_report.hpp"

#include "base/enum.hpp"
#include "report/findings/findings.hpp"
#include "report/findings/urgency.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/causes.hpp"
#include "report/parts/explanation.hpp"
#include "report/parts/fault.hpp"
#include "report/parts/groups.hpp"
#include "report/parts/warnings.hpp"

#include <cmath>

namespace paceline {
namespace {

// The gravest has the lowest.
int rank_of(Verdict verdict) {
  constexpr std::array k_order{Verdict::slower, Verdict::inconclusive, Verdict::faster, Verdict::same};
  return static_cast<int>(std::ranges::find(k_order, verdict) - k_order.begin());
}

std::string describe_interval(const Comparison& comparison) {
  if (is_exact(comparison.metric)) {
    return "exact";
  }
  if (comparison.basis == Basis::identical) {
    return "identical builds";
  }
  if (!comparison.low || !comparison.high || *comparison.low <= 0 || !std::isfinite(*comparison.high)) {
    return "too few runs";
  }
  if (*comparison.low < 1 &&
      *comparison.high > 1) { // both ends, with their directions, would not fit a column
    return "within " + format_factor(std::max(1 / *comparison.low, *comparison.high));
  }
  return format_change(*comparison.low, *comparison.high, comparison.metric);
}

std::vector<Span> comparison_row(const CaseResult& result, const Comparison& comparison, bool is_first) {
  const auto value = [&](const std::optional<double>& median) {
    return Span{median ? format_metric(comparison.metric, *median) : ""};
  };
  const bool is_latency = comparison.metric == Metric::latency;
  return {{is_first ? result.id : ""},
          {std::string(name_of(comparison.metric))},
          verdict_span(comparison),
          value(comparison.base),
          value(comparison.head),
          is_first ? verification_span(result) : Span(),
          {describe_interval(comparison)},
          {is_latency && result.base() != nullptr ? describe_rate(*result.base()) : ""},
          {is_latency ? describe_rate(result) : ""},
          {comparison.pairs > 0 ? std::to_string(comparison.pairs) : ""}};
}

// For a case that has no verdict.
Span state_of(const CaseResult& result) {
  if (result.base() == nullptr) {
    const bool is_removed = result.compared().pairing == Pairing::removed;
    return result.failure() != nullptr ? Span{"added, and fails", Tone::bad}
                                       : Span{is_removed ? "removed" : "added", Tone::muted};
  }
  if (result.outcome() == Outcome::fail && result.base()->failure() != nullptr &&
      result.base()->outcome() != Outcome::error) {
    return {"both fail", Tone::bad};
  }
  if (result.outcome() == Outcome::fail) {
    return {result.verification.status == VerificationStatus::mismatch ? "head is wrong" : "head fails",
            Tone::bad};
  }
  if (result.outcome() == Outcome::pass && result.base()->outcome() != Outcome::pass) {
    return {fmt::format("only head {}", result.base()->outcome() == Outcome::fail ? "works" : "ran"),
            Tone::caution};
  }
  return outcome_span(result.outcome());
}

void add_rows(Table& table, const CaseResult& result) {
  const std::size_t rows_before = table.rows.size();
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.gated && (is_compared(result) || comparison.verdict == Verdict::slower)) {
      table.rows.push_back(comparison_row(result, comparison, table.rows.size() == rows_before));
    }
  }
  if (table.rows.size() == rows_before || !is_compared(result)) {
    table.rows.push_back({{result.id}, {}, state_of(result), {}, {}, verification_span(result)});
  }
}

Table verdicts_table(const std::vector<const CaseResult*>& results) {
  using enum Align;
  Table table{{{"case"},
               {"metric"},
               {"verdict"},
               {"base", right},
               {"head", right},
               {"output"},
               {"95% interval", left, true},
               {"base rate", right, true},
               {"head rate", right, true},
               {"pairs", right, true}}};
  for (const CaseResult* result : results) {
    add_rows(table, *result);
  }
  const auto is_usual = [](const auto& row) {
    return row[1].text.empty() || row[1].text == name_of(Metric::latency);
  };
  if (std::ranges::all_of(table.rows, is_usual)) {
    std::ranges::for_each(table.rows, [](auto& row) { row[1] = {}; });
  }
  return table;
}

bool is_explained(const CaseResult& result) {
  constexpr double k_nearly_all = 0.9;
  const auto& explanation = result.explanation;
  return explanation && !explanation->flags.empty() && explanation->restored.value_or(1) >= k_nearly_all;
}

void add_differences(Document& document, const Record& record) {
  std::map<std::array<std::string, 3>, Strings> ids_by_change;
  std::size_t paired = 0;
  for (const CaseResult& result : record.cases) {
    for (const SetupChange& change : result.compared().differences) {
      ids_by_change[{change.what, change.base, change.head}].push_back(result.id);
    }
    paired += result.base() != nullptr ? 1U : 0U;
  }
  if (!ids_by_change.empty()) {
    document.emplace_back(Heading{"What differs"});
  }
  for (const auto& [change, ids] : ids_by_change) {
    const auto shown = [](const std::string& text) { return text.empty() ? "none" : text; };
    document.emplace_back(
      Line{{{change[0] + ": ", Tone::strong},
            {fmt::format("{} in base, {} in head", shown(change[1]), shown(change[2]))},
            {ids.size() == paired ? "" : fmt::format(" ({})", list_ids(ids)), Tone::muted}}});
  }
}

// A release brings a compiler and a runtime, and the cores that a case uses are as often an effect as a
// cause.
Strings possible_causes(const CaseResult& result) {
  Strings causes;
  for (const SetupChange& change : result.compared().differences) {
    const std::string what =
      change.what == "compiler" || change.what == "runtime" ? "toolchain" : change.what;
    if (what != "cores used" && !has(causes, what)) {
      causes.push_back(what);
    }
  }
  return causes;
}

void warn_of_several_causes(Document& warnings, const Record& record) {
  Groups<std::string> ids_by_causes;
  for (const CaseResult& result : record.cases) {
    if (const Strings causes = possible_causes(result);
        causes.size() > 1 && is_noteworthy(result, record) && !is_explained(result)) {
      ids_by_causes.add(join(causes, ", "), result.id);
    }
  }
  for (const auto& [causes, ids] : ids_by_causes) {
    warnings.emplace_back(warning_item(
      ids, fmt::format("more than one thing changed ({}), so any of them may be the cause", causes)));
  }
}

bool shows_memory(const CaseResult& result) {
  return std::ranges::any_of(result.compared().metrics, [](const Comparison& one) {
    return one.metric == Metric::memory && (one.gated || one.verdict != Verdict::same);
  });
}

// The verdict without its size, so that cases can be counted by it.
Span verdict_word(const Comparison& comparison) {
  Span word = verdict_span(comparison);
  if (comparison.verdict == Verdict::slower || comparison.verdict == Verdict::faster) {
    word.text = direction_of(comparison.ratio, comparison.metric);
  }
  return word;
}

Line verdict_totals(const Record& record) {
  std::vector<Span> states;
  for (const CaseResult& result : record.cases) {
    // The worst of a case's verdicts stands for it.
    const auto worst =
      std::ranges::min_element(result.compared().metrics, {}, [&](const Comparison& comparison) {
        return std::pair(!comparison.gated, rank_of(comparison.verdict));
      });
    states.push_back(is_compared(result) && worst != result.compared().metrics.end() ? verdict_word(*worst)
                                                                                     : state_of(result));
    states.back().text += result.measured_on ? " ON A FALLBACK" : "";
  }
  return totals_line(states, record);
}

} // namespace

Report compare_report(const Record& record) {
  constexpr std::size_t k_most_rows_when_all_shown = 10;
  Report report{.totals = verdict_totals(record), .findings = findings_of(record)};
  std::vector<const CaseResult*> all;
  std::vector<const CaseResult*> shown;
  std::vector<const CaseResult*> unchanged;
  for (const CaseResult& result : record.cases) {
    all.push_back(&result);
    const bool is_plain =
      is_compared(result) && !is_noteworthy(result, record) && !has_gated(result, Verdict::faster);
    (is_plain && record.cases.size() > k_most_rows_when_all_shown ? unchanged : shown).push_back(&result);
  }
  report.overview = {verdicts_table(shown)};
  for (const CaseResult& result : record.cases) {
    add_fault(report.overview, result);
    add_comparison_details(report.details, result);
  }
  add_differences(report.details, record);
  if (!unchanged.empty()) {
    append(report.details, {Heading{"Cases that did not change"}, verdicts_table(unchanged)});
  }
  add_note_on_memory(report.overview, record, shows_memory);
  warn_of_several_causes(report.warnings, record);
  append(report.warnings, warnings_about(all));
  return report;
}

void add_comparison_details(Document& document, const CaseResult& result) {
  if (result.base() != nullptr && result.base()->failure() != nullptr) {
    document.emplace_back(Heading{result.id + ": the failure of base"});
    add_failure_details(document, *result.base());
  }
  add_failure_section(document, result);
  add_causes(document, result);
  add_experiments(document, result);
  Table table{{{"metric"}, {"change"}, {"base", Align::right}, {"head", Align::right}}};
  for (const Comparison& one : result.compared().metrics) {
    if (!one.gated && one.verdict != Verdict::same && is_compared(result)) {
      table.rows.push_back({{std::string(name_of(one.metric))},
                            {verdict_span(one).text},
                            {format_metric(one.metric, one.base.value_or(0))},
                            {format_metric(one.metric, one.head.value_or(0))}});
    }
  }
  if (!table.rows.empty()) {
    append(document, {Heading{result.id + ": what else changed"}, std::move(table)});
  }
}

} // namespace paceline
