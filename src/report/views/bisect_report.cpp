#include "report/views/bisect_report.hpp"

#include "base/enum.hpp"
#include "report/findings/changes.hpp"
#include "report/findings/failures.hpp"
#include "report/parts/case_parts.hpp"
#include "report/parts/fault.hpp"
#include "report/parts/warnings.hpp"
#include "report/views/compare_report.hpp"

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
  const bool works = step.mark == Mark::good || step.comparison;
  return {works ? "works" : "fails", works ? Tone::good : Tone::bad};
}

Table steps_table(const Bisection& bisection) {
  using enum Align;
  Table table{{{"version"}, {"result"}, {"value", right}, {"change"}, {"against"}, {"note", below}}};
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
                          step.comparison ? verdict_span(*step.comparison) : Span(),
                          {step.against.value_or("")},
                          {is_identical ? "identical builds" : shorten(step.reason, 160), Tone::muted}});
  }
  return table;
}

BisectStep step_of(const Bisection& bisection, const std::string& version) {
  const auto step = std::ranges::find(bisection.steps, version, &BisectStep::version);
  return step != bisection.steps.end() ? *step : BisectStep();
}

// For a change of whether the model works, as in "is wrong since".
Span describe_fault_change(const BisectChange& change, const Bisection& bisection) {
  if (change.what == ChangeKind::fixed) {
    return step_of(bisection, change.before).only_differs
             ? Span{"has its earlier outputs again since", Tone::caution}
             : Span{"is fixed since", Tone::good};
  }
  if (step_of(bisection, change.after).only_differs) {
    return {"has other outputs since", Tone::caution};
  }
  return {fmt::format("is {} since", name_of(change.what)), Tone::bad};
}

Finding finding_of(const BisectChange& change, const Record& record, const Bisection& bisection) {
  const BisectStep step = step_of(bisection, change.after);
  const auto found = std::ranges::find(record.cases, change.case_id, &CaseResult::id);
  const CaseResult result = found != record.cases.end() ? *found : CaseResult();
  const std::string subject =
    change.case_id.empty() ? "The model" : change.case_id.substr(0, change.case_id.find('/'));
  const std::string first = change.untested.empty()
                              ? change.after
                              : fmt::format("a version from {} to {}", change.untested.front(), change.after);
  Finding finding;
  if (step.comparison && (change.what == ChangeKind::slower || change.what == ChangeKind::faster)) {
    finding = change_finding(result, *step.comparison, record, subject, " since " + first);
  } else {
    finding.sentence = {{{subject + " "}, describe_fault_change(change, bisection), {" " + first + "."}}};
    if (result.failure() != nullptr) {
      finding.quote = result.failure()->message;
      add_way_on(finding, result, record);
    }
  }
  const auto add_note = [&](std::string text, Tone tone) {
    finding.notes.push_back(line_of(std::move(text), tone));
  };
  if (!change.untested.empty()) {
    add_note(list_ids(change.untested) + " could not be judged.", Tone::caution);
  }
  if (step.fault && step_of(bisection, change.before).fault) {
    add_note(change.before + " fails too, in another way.", Tone::caution);
  }
  if (step.only_differs) {
    add_note("Only --expected or --reference can say which outputs are right.", Tone::muted);
  }
  if (change.commits_url) {
    finding.notes.push_back(
      {{{fmt::format("The commits after {} are at ", change.before)}, {*change.commits_url}}});
  }
  return finding;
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
    why = "The two ends are too close to tell apart with this --budget.";
  }
  return why + " No version is reported. --scan tries every version, and so also finds a change that was "
               "undone later.";
}

} // namespace

Report bisect_report(const Record& record) {
  const Bisection bisection = record.bisect.value_or(Bisection());
  Report report{.overview = {steps_table(bisection)}};
  std::vector<const CaseResult*> results;
  for (const CaseResult& result : record.cases) {
    add_fault(report.overview, result);
    add_comparison_details(report.details, result);
    results.push_back(&result);
  }
  report.warnings = warnings_about(results);
  for (const BisectChange& change : bisection.changes) {
    report.findings.push_back(finding_of(change, record, bisection));
  }
  if (!record.complete) {
    report.totals = line_of("The search is incomplete. The same command resumes it.", Tone::bad);
  } else if (bisection.changes.empty()) {
    report.totals = line_of(why_nothing(bisection), Tone::caution);
  } else {
    report.totals =
      line_of(fmt::format("{} located, with {} tried", count_of(bisection.changes.size(), "change"),
                          count_of(bisection.steps.size(), "version")));
  }
  return report;
}

} // namespace paceline
