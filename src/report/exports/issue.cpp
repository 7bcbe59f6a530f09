#include "report/exports/issue.hpp"

#include "report/views/compare_report.hpp"

namespace paceline {

std::string render_issue(const Record& record, const CaseResult& result) {
  Record own{.command = RecordKind::compare, .complete = true, .cases = {result}};
  own.cases.front().repro.reset();
  const CaseComparison& comparison = result.compared();
  const auto first = std::ranges::find(comparison.metrics, Verdict::slower, &Comparison::verdict);
  std::string title = result.id + ": ";
  if (const Failure* const failure = result.failure()) {
    title += failure->signature;
  } else if (first != comparison.metrics.end()) {
    title += fmt::format("{} {}", name_of(first->metric), format_change(first->ratio, first->metric));
  }
  if (const auto compiler = std::ranges::find(comparison.differences, "compiler", &SetupChange::what);
      compiler != comparison.differences.end()) {
    title += fmt::format(" from {} to {}", compiler->base, compiler->head);
  }
  Document document{Heading{title}};
  const Report report = compare_report(own);
  for (Finding finding : report.findings) {
    finding.command.clear(); // it is one of paceline's, which the reader may not have
    document.emplace_back(std::move(finding));
  }
  for (const Document& part : {report.overview, report.warnings, report.details}) {
    append(document, part);
  }
  append(document,
         {Heading{"Steps to reproduce"},
          line_of("The attached folder has the source, the inputs and both versions. This runs base and then "
                  "head with stock IREE tools:"),
          ShellCommand{"./repro.sh"}, line_of("Head is compiled with:"),
          Snippet{shell_line(result.setup.flags)},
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
