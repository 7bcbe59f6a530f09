#include "report/views/compare_report.hpp"

#include "base/enum.hpp"
#include "plan/case.hpp"
#include "record/comparison.hpp"
#include "report/views/case_parts.hpp"
#include "report/views/causes.hpp"
#include "report/views/explanation.hpp"

#include <cmath>
#include <deque>

namespace paceline {
namespace {

struct VerdictLook {
  Tone tone = Tone::plain;
  int rank = 0; // the worst has the lowest
};

VerdictLook look_of(Verdict verdict) {
  switch (verdict) {
  case Verdict::slower:
    return {Tone::bad, 0};
  case Verdict::inconclusive:
    return {Tone::caution, 1};
  case Verdict::faster:
    return {Tone::good, 2};
  case Verdict::same:
    break;
  }
  return {Tone::plain, 3};
}

std::string describe_interval(const Comparison& comparison) {
  if (is_exact(comparison.metric)) {
    return "exact";
  }
  if (comparison.basis == Basis::identical) {
    return "identical";
  }
  return comparison.low && comparison.high
           ? fmt::format("{} to {}", format_ratio(*comparison.low), format_ratio(*comparison.high))
           : "too few runs";
}

std::vector<Span> comparison_row(const CaseResult& result, const Comparison& comparison, bool is_first) {
  const auto value = [&](const std::optional<double>& median) {
    return Span{median ? format_metric(comparison.metric, *median) : ""};
  };
  return {
    {is_first ? result.id : ""},
    {std::string(name_of(comparison.metric)), comparison.gated ? Tone::plain : Tone::muted},
    verdict_span(comparison),
    {comparison.base && comparison.head ? format_change(comparison.ratio) : "",
     comparison.gated ? Tone::strong : Tone::plain},
    {describe_interval(comparison)},
    value(comparison.base),
    value(comparison.head),
    {comparison.metric == Metric::latency && result.base() != nullptr ? describe_rate(*result.base()) : ""},
    {comparison.metric == Metric::latency ? describe_rate(result) : ""},
    is_first ? verification_span(result) : Span(),
    {comparison.pairs > 0 ? std::to_string(comparison.pairs) : ""}};
}

// For a case that has no verdict.
Span state_of(const CaseResult& result) {
  if (result.base() == nullptr) {
    const bool is_removed = result.compared().pairing == Pairing::removed;
    return result.failure() != nullptr ? Span{"added, and fails", Tone::bad}
                                       : Span{is_removed ? "removed" : "added", Tone::muted};
  }
  if (result.outcome() == Outcome::fail) {
    const bool is_wrong = result.verification.status == VerificationStatus::mismatch;
    return {result.base()->failure() != nullptr ? "both fail"
                                                : fmt::format("head {}", is_wrong ? "is wrong" : "fails"),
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
    if ((is_compared(result) && (comparison.gated || comparison.verdict != Verdict::same)) ||
        (comparison.gated && comparison.verdict == Verdict::slower)) {
      table.rows.push_back(comparison_row(result, comparison, table.rows.size() == rows_before));
    }
  }
  if (table.rows.size() == rows_before || !is_compared(result)) {
    table.rows.push_back(
      {{result.id}, {}, state_of(result), {}, {}, {}, {}, {}, {}, verification_span(result), {}});
  }
}

bool is_explained(const CaseResult& result) {
  constexpr double k_nearly_all = 0.9;
  const auto& explanation = result.explanation;
  return explanation && !explanation->flags.empty() && explanation->restored.value_or(1) >= k_nearly_all;
}

void add_differences(Document& document, const Record& record) {
  std::map<std::array<std::string, 3>, Strings> ids_by_change;
  std::size_t most = 0;
  std::size_t paired = 0;
  for (const CaseResult& result : record.cases) {
    for (const SetupChange& change : result.compared().differences) {
      ids_by_change[{change.what, change.base, change.head}].push_back(result.id);
    }
    // The cores that a case uses are an effect as often as a cause.
    const auto effects = std::ranges::count(result.compared().differences, "cores used", &SetupChange::what);
    if (!is_explained(result)) {
      most = std::max(most, result.compared().differences.size() - static_cast<std::size_t>(effects));
    }
    if (result.base() != nullptr) {
      ++paired;
    }
  }
  Table table{{{""}, {"base"}, {"head"}, {"in"}}};
  for (const auto& [change, ids] : ids_by_change) {
    const auto shown = [](const std::string& text) {
      return text.empty() ? Span{"(none)", Tone::muted} : Span{text};
    };
    table.rows.push_back(
      {{change[0]}, shown(change[1]), shown(change[2]), {ids.size() == paired ? "" : list_ids(ids)}});
  }
  if (!table.rows.empty()) {
    append(document, {Heading{"What differs"}, std::move(table)});
  }
  if (most > 1) {
    document.emplace_back(
      line_of("More than one thing changed, so any of them may be the cause.", Tone::caution));
  }
}

// The interval narrows with the square root of the time. To end the doubt, it must fit the margin wherever
// the ratio lies.
std::string way_to_a_verdict(const CaseResult& result, const Comparison& comparison, double doubt) {
  constexpr double k_busy_cores = 0.4;
  constexpr double k_decisive_doubt = 0.02;
  Strings ways;
  if (has_interval(comparison.metric) && result.measurement &&
      result.measurement->other_load > k_busy_cores) {
    ways.emplace_back("an idle host");
  }
  if (has_interval(comparison.metric) && has_workers({.driver = result.setup.driver})) {
    ways.emplace_back("--device local-sync");
  }
  const double factor = std::max(2.0, std::ceil(std::pow(doubt / k_decisive_doubt, 2)));
  ways.push_back(fmt::format("about {:.0f} times the --budget", factor));
  return fmt::format("  For a verdict, try {}.", join(ways, ", or "));
}

void add_inconclusive(Document& document, const CaseResult& result) {
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.verdict == Verdict::inconclusive && comparison.low && comparison.high) {
      const double doubt = std::sqrt(*comparison.high / *comparison.low) - 1;
      document.emplace_back(
        line_of(fmt::format("{}: only a change in {} of more than about {} would have shown", result.id,
                            name_of(comparison.metric), format_percent(doubt)),
                Tone::caution));
      if (comparison.basis != Basis::stored) {
        document.emplace_back(line_of(way_to_a_verdict(result, comparison, doubt), Tone::caution));
      }
    }
  }
}

std::string describe_verdicts(const CaseResult& result, Verdict verdict) {
  Strings parts;
  for (const Comparison& comparison : result.compared().metrics) {
    if (comparison.gated && comparison.verdict == verdict) {
      parts.push_back(fmt::format("{} {}", name_of(comparison.metric), format_change(comparison.ratio)));
    }
  }
  return fmt::format("{}: {}", name_of(verdict), join(parts, ", "));
}

bool shows_memory(const CaseResult& result) {
  return std::ranges::any_of(result.compared().metrics, [](const Comparison& one) {
    return one.metric == Metric::memory && (one.gated || one.verdict != Verdict::same);
  });
}

Line verdict_totals(const Record& record) {
  std::vector<Span> states;
  for (const CaseResult& result : record.cases) {
    // The worst of a case's verdicts stands for it.

    const auto worst =
      std::ranges::min_element(result.compared().metrics, {}, [&](const Comparison& comparison) {
        return std::pair(!comparison.gated, look_of(comparison.verdict).rank);
      });
    states.push_back(is_compared(result) && worst != result.compared().metrics.end() ? verdict_span(*worst)
                                                                                     : state_of(result));
    states.back().text += result.measured_on ? " ON A FALLBACK" : "";
  }
  return totals_line(states, record);
}

} // namespace

std::string format_ratio(double ratio) {
  if (!std::isfinite(ratio) || ratio <= 0) {
    return "";
  }
  if (ratio <= 0.5) {
    return fmt::format("{:.2g}x", ratio);
  }
  if (ratio >= 2) {
    return fmt::format("{:.{}f}x", ratio, ratio < 10 ? 2 : 0);
  }
  return fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

std::string format_change(double ratio) {
  if (std::isinf(ratio)) {
    return "from 0";
  }
  return ratio == 0 ? "to 0" : format_ratio(ratio);
}

Span verdict_span(const Comparison& comparison) {
  std::string word(name_of(comparison.verdict));
  if (quantity_of(comparison.metric) != Quantity::time &&
      (comparison.verdict == Verdict::slower || comparison.verdict == Verdict::faster)) {
    word = comparison.verdict == Verdict::slower ? "larger" : "smaller";
  }
  return {word, comparison.gated ? look_of(comparison.verdict).tone : Tone::muted};
}

std::string describe_objection(const CaseResult& result, Objection objection) {
  switch (objection) {
  case Objection::failed:
  case Objection::unmeasured:
    return result.failure()->message;
  case Objection::base_unmeasured:
    return result.base()->failure()->message;
  case Objection::unexpected_pass:
    return "passed unexpectedly";
  case Objection::slower:
    return describe_verdicts(result, Verdict::slower);
  case Objection::inconclusive:
    return describe_verdicts(result, Verdict::inconclusive);
  case Objection::unchecked:
    return "unchecked: " + why_unchecked(result);
  case Objection::none:
    break;
  }
  return {};
}

Report compare_report(const Record& record) {
  using enum Align;
  Table table{{{"case"},
               {"metric"},
               {"verdict"},
               {"change", right},
               {"95% interval"},
               {"base", right},
               {"head", right},
               {"base rate", right, true},
               {"head rate", right, true},
               {"output", left, true},
               {"pairs", right, true}}};
  Document document;
  std::deque<CaseResult> bases;
  std::vector<const CaseResult*> results;
  for (const CaseResult& result : record.cases) {
    add_causes(document, result);
    add_explanation(document, result);
    add_rows(table, result);
    results.push_back(&result);
    if (result.base() != nullptr) {
      bases.push_back(*result.base());
      bases.back().id += " (base)";
      results.push_back(&bases.back());
    }
  }
  add_differences(document, record);
  Document overview{std::move(table)};
  for (const CaseResult& result : record.cases) {
    add_inconclusive(overview, result);
  }
  add_note_on_memory(overview, record, shows_memory);
  return {verdict_totals(record), problems_of(results, record), std::move(overview), std::move(document)};
}

} // namespace paceline
