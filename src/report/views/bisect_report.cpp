#include "report/views/bisect_report.hpp"

#include "base/enum.hpp"
#include "report/views/case_parts.hpp"
#include "report/views/causes.hpp"
#include "report/views/compare_report.hpp"
#include "report/views/explanation.hpp"

namespace paceline {
namespace {

Tone tone_of(Mark mark) {
  switch (mark) {
  case Mark::good:
    return Tone::good;
  case Mark::bad:
    return Tone::bad;
  case Mark::skipped:
    break;
  }
  return Tone::caution;
}

Span result_of(const BisectStep& step, const Bisection& bisection) {
  if (step.only_differs && step.mark == Mark::bad) {
    return {"changed", Tone::caution};
  }
  const bool is_fix = !bisection.changes.empty() && bisection.changes.front().what == ChangeKind::fixed;
  if (step.fault && (step.mark == Mark::good || (step.mark == Mark::bad && is_fix))) {
    return {"fails", Tone::bad};
  }
  if (!bisection.scan || step.mark == Mark::skipped) {
    return {std::string(name_of(step.mark)), tone_of(step.mark)};
  }
  if (step.comparison) {
    return verdict_span(*step.comparison);
  }
  return {step.mark == Mark::good ? "works" : "fails", tone_of(step.mark)};
}

Table steps_table(const Bisection& bisection) {
  using enum Align;

  Table table{{{"version"}, {"result"}, {"value", right}, {"change", right}, {"against"}, {"note"}}};
  // A version that only served as a base has its value in the step that was compared with it.
  std::map<std::string, std::string> values;
  for (const BisectStep& step : bisection.steps) {
    if (const auto& comparison = step.comparison;
        comparison && step.against && comparison->basis != Basis::identical) {
      table.columns[2].title = name_of(comparison->metric);
      values.try_emplace(*step.against, format_metric(comparison->metric, comparison->base.value_or(0)));
      values[step.version] = format_metric(comparison->metric, comparison->head.value_or(0));
    }
  }
  for (const BisectStep& step : bisection.steps) {
    const bool is_identical = step.comparison && step.comparison->basis == Basis::identical;
    table.rows.push_back({{step.version},
                          result_of(step, bisection),
                          {values[step.version]},
                          {step.comparison ? format_change(step.comparison->ratio) : ""},
                          {step.against.value_or("")},
                          {is_identical ? "identical" : shorten(step.reason, 160), Tone::muted}});
  }
  return table;
}

BisectStep step_of(const Bisection& bisection, const std::string& version) {
  const auto step = std::ranges::find(bisection.steps, version, &BisectStep::version);
  return step != bisection.steps.end() ? *step : BisectStep();
}

std::string describe_values(const Comparison& comparison) {
  return fmt::format("{} to {}", format_metric(comparison.metric, comparison.base.value_or(0)),
                     format_metric(comparison.metric, comparison.head.value_or(0)));
}

// As in "slower since".
Span describe_change(const BisectChange& change, const Bisection& bisection) {
  if (change.what == ChangeKind::fixed) {
    return step_of(bisection, change.before).only_differs ? Span{"changed back in", Tone::caution}
                                                          : Span{"fixed in", Tone::good};
  }
  if (step_of(bisection, change.after).only_differs) {
    return {"changed since", Tone::caution};
  }
  return {fmt::format("{} since", name_of(change.what)),
          change.what == ChangeKind::faster ? Tone::good : Tone::bad};
}

// "+12.0%", or "0 to 3".
std::string describe_size(const Comparison& comparison) {
  const std::string ratio = format_ratio(comparison.ratio);
  return ratio.empty() ? describe_values(comparison) : ratio;
}

// What else is larger or smaller since then.
void add_exact_changes(Document& document, const BisectChange& change, const Record& record) {
  const auto result = std::ranges::find(record.cases, change.case_id, &CaseResult::id);
  if (result == record.cases.end()) {
    return;
  }
  for (const Comparison& one : result->compared().metrics) {
    if (!one.gated && one.verdict != Verdict::same) {
      document.emplace_back(line_of(fmt::format("  {}: {}", name_of(one.metric), describe_values(one))));
    }
  }
}

void add_change(Document& document, const BisectChange& change, const Record& record,
                const Bisection& bisection) {
  const BisectStep step = step_of(bisection, change.after);
  Span headline = describe_change(change, bisection);
  headline.text += change.untested.empty()
                     ? " " + change.after
                     : fmt::format(" a version from {} to {}", change.untested.front(), change.after);
  document.emplace_back(Line{
    {headline,
     {fmt::format(": {}{}",
                  step.comparison ? describe_size(*step.comparison) + " against " : "the version before is ",
                  change.before)}}});
  if (!change.untested.empty()) {
    document.emplace_back(
      line_of(fmt::format("  {} could not be judged", list_ids(change.untested)), Tone::caution));
  }
  if (step.fault && step_of(bisection, change.before).fault) {
    document.emplace_back(
      line_of(fmt::format("  {} fails too, in another way", change.before), Tone::caution));
  }
  if (step.only_differs) {
    document.emplace_back(
      line_of("  nothing says which output is right; --expected or --reference would", Tone::muted));
  }
  add_exact_changes(document, change, record);
  if (change.commits_url) {
    document.emplace_back(line_of("  " + *change.commits_url, Tone::muted));
  }
}

std::string why_nothing(const Bisection& bisection) {
  if (bisection.steps.empty()) {
    return "No version differs from the one before it.";
  }
  const BisectStep& first = bisection.steps.front();
  const BisectStep& last = bisection.steps.back();
  if (first.fault && last.fault) {
    return fmt::format("It is already {} in {}, and still in {}. Try a wider range of versions.",
                       name_of(*first.fault), first.version, last.version);
  }
  if (bisection.scan) {
    const bool is_open = std::ranges::any_of(bisection.steps, [](const BisectStep& step) {
      return step.mark == Mark::skipped ||
             (step.comparison && step.comparison->verdict == Verdict::inconclusive);
    });
    return is_open ? "No change was shown, but not every version could be judged."
                   : "No version differs from the one before it.";
  }
  std::string why = last.mark == Mark::bad && last.comparison
                      ? "The last version is slower, but no single step could be confirmed."
                      : "The last version is no worse than the first.";
  if (last.comparison && last.comparison->verdict == Verdict::inconclusive && bisection.steps.size() == 2) {
    why = "The two ends are too close to tell apart; a larger --budget may.";
  }
  return why + " No version is named. --scan tries every version, and so finds what was mended later.";
}

} // namespace

Report bisect_report(const Record& record) {
  const Bisection bisection = record.bisect.value_or(Bisection());
  Document document;
  std::vector<const CaseResult*> results;
  for (const CaseResult& result : record.cases) {
    add_causes(document, result);
    add_explanation(document, result);
    results.push_back(&result);
  }
  Document overview{steps_table(bisection)};
  for (const BisectChange& change : bisection.changes) {
    add_change(overview, change, record, bisection);
  }
  Line totals =
    bisection.changes.empty()
      ? line_of(why_nothing(bisection), Tone::caution)
      : line_of(fmt::format("{} located, with {} tried", count_of(bisection.changes.size(), "change"),
                            count_of(bisection.steps.size(), "version")));
  return {record.complete ? std::move(totals)
                          : line_of("The search is incomplete. The same command resumes it.", Tone::bad),
          problems_of(results, record), std::move(overview), std::move(document)};
}

} // namespace paceline
