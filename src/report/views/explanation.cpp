#include "report/views/explanation.hpp"

#include "base/enum.hpp"
#include "report/views/case_parts.hpp"
#include "report/views/compare_report.hpp"

namespace paceline {
namespace {

std::string whole_percent(double fraction) {
  return fmt::format("{:.0f}%", 100 * std::clamp(fraction, 0.0, 1.0));
}

Line finding_of(const CaseResult& result, const Explanation& explanation) {
  if (explanation.tried.empty()) {
    return line_of("No flag was tried.", Tone::caution);
  }
  if (explanation.flags.empty()) {
    return line_of(result.failure() != nullptr
                     ? "No flag that was tried cures it."
                     : "No flag that was tried is shown to restore half of the loss.",
                   Tone::caution);
  }
  return {{{explanation.undo ? "Undoing " : ""},
           {join(explanation.flags, " "), Tone::good},
           {result.failure() != nullptr
              ? " cures it"
              : fmt::format(" restores {} of the loss", whole_percent(explanation.restored.value_or(0)))}}};
}

} // namespace

void add_explanation(Document& document, const CaseResult& result) {
  if (!result.explanation || result.base() == nullptr || result.base()->failure() != nullptr) {
    return;
  }
  const Explanation& explanation = *result.explanation;
  if (explanation.tried.empty() && explanation.fault && explanation.fault->blame == Blame::source) {
    return;
  }
  Table table{{{"restores", Align::right}, {"tried"}, {"", Align::left, true}}};
  std::map<std::string, std::size_t> alike; // by their reason
  for (const Experiment& experiment : explanation.tried) {
    ++alike[experiment.reason];
  }
  for (const Experiment& experiment : explanation.tried) {
    const std::size_t count = experiment.restored ? 1 : std::exchange(alike[experiment.reason], 0);
    if (count > 0) {
      table.rows.push_back(
        {{experiment.restored && explanation.untried ? whole_percent(*experiment.restored) : "-"},
         {count > 1 ? fmt::format("{} and {} more", shorten(experiment.change, 40), count - 1)
                    : experiment.change},
         {shorten(experiment.reason, 160), Tone::muted}});
    }
  }
  append(document, {Heading{result.id + ": why"}, std::move(table)});
  if (explanation.cause == Culprit::unknown && explanation.flags.empty()) {
    document.emplace_back(line_of("Compiler and runtime could not be told apart."));
  } else if (explanation.cause == Culprit::both) {
    document.emplace_back(line_of("Both the compiler and the runtime contribute."));
  } else if (explanation.cause == Culprit::compiler || explanation.cause == Culprit::runtime) {
    document.emplace_back(
      line_of(fmt::format("Of the toolchain, it is the {}.", name_of(explanation.cause))));
  }
  document.emplace_back(finding_of(result, explanation));
  if (explanation.untried > 0U) {
    document.emplace_back(line_of(fmt::format("--search-budget or an interrupt left at least {} untried.",
                                              count_of(explanation.untried.value_or(0), "candidate")),
                                  Tone::caution));
  }
  if (result.repro) {
    document.emplace_back(
      line_of(fmt::format("{} has a repro.sh and an issue.md to file", *result.repro), Tone::muted));
  }
}

std::string render_issue(const Record& record, const CaseResult& result) {
  Record own{.command = RecordKind::compare, .complete = true, .cases = {result}};
  own.cases.front().repro.reset();
  const CaseComparison& comparison = result.compared();
  const auto first = std::ranges::find(comparison.metrics, Verdict::slower, &Comparison::verdict);
  std::string title = result.id + ": ";
  if (const Failure* const failure = result.failure()) {
    title += failure->signature;
  } else if (first != comparison.metrics.end()) {
    title += fmt::format("{} {}", name_of(first->metric), format_change(first->ratio));
  }
  if (const auto compiler = std::ranges::find(comparison.differences, "compiler", &SetupChange::what);
      compiler != comparison.differences.end()) {
    title += fmt::format(" from {} to {}", compiler->base, compiler->head);
  }
  Document document{Heading{title}};
  const Report report = compare_report(own);
  for (const Document& part : {report.overview, report.problems, report.details}) {
    append(document, part);
  }
  append(document,
         {Heading{"Steps to reproduce"},
          line_of("The attached folder has the source, the inputs and both versions. This runs base and then "
                  "head with stock IREE tools:"),
          Quote{"./repro.sh"}, line_of("Head is compiled with:"), Quote{shell_line(result.setup.flags)},
          line_of(fmt::format("It ran on {}, on {}.", result.setup.driver, result.machine))});
  if (result.explanation && result.explanation->kernel_benchmark) {
    document.emplace_back(line_of("kernel.mlir is the worst kernel as a standalone benchmark."));
  }
  for (const BisectChange& change : record.bisect.value_or(Bisection()).changes) {
    if (change.case_id == result.id && change.commits_url) {
      document.emplace_back(line_of("The commits between the two: " + *change.commits_url));
    }
  }
  return render_markdown(document);
}

} // namespace paceline
