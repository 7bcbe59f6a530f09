#include "report/exports/summary.hpp"

#include "report/findings/findings.hpp"
#include "report/views/record_report.hpp"

namespace paceline {
namespace {

Document where_the_rest_is(const Record& record) {
  if (record.ci_url.empty()) {
    return {line_of("The run's output folder has report.html, the logs and the repro folders.")};
  }
  Document document{line_of(fmt::format(
    "report.html, the logs and the repro folders are among the artifacts of {} if the job uploads them:",
    record.ci_url))};
  if (const std::string run = fs::path(record.ci_url).filename(); parse_number<std::uint64_t>(run)) {
    document.emplace_back(ShellCommand{"gh run download " + run});
  }
  return document;
}

std::string annotation_text(std::string_view text, bool is_property) {
  const std::string escaped = replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
  return is_property ? replace_all(replace_all(escaped, ":", "%3A"), ",", "%2C") : escaped;
}

} // namespace

std::string render_summary(const Record& record) {
  constexpr std::size_t k_most_bytes = 54'000; // a comment may have 65,536 characters, and the end needs room
  constexpr std::size_t k_most_cases = 20;
  Report report = report_of(record, worst_first(record), k_most_cases);
  if (record.cases.size() > k_most_cases && record.command != RecordKind::test) {
    report.overview.emplace_back(
      line_of(fmt::format("report.html has {}.", count_of(record.cases.size() - k_most_cases, "more case"))));
  }
  return render_markdown(report, k_most_bytes) + render_markdown(where_the_rest_is(record));
}

std::string render_annotations(const Record& record) {
  constexpr std::size_t k_most = 10; // GitHub shows no more of a step's
  const Ranking ranking = worst_first(record);
  std::string commands;
  for (const CaseResult* result : std::span(ranking.cases).first(std::min(ranking.count, k_most))) {
    const std::string message = describe_objection(*result, objection_to(*result, record));
    commands += fmt::format("::error title={}::{}\n", annotation_text(result->id, true),
                            annotation_text(shorten(message, 1000), false));
  }
  if (const Shortfall shortfall = shortfall_of(record); shortfall != Shortfall::none) {
    commands += fmt::format("::error title=paceline::{}\n", name_of(shortfall));
  }
  return commands;
}

} // namespace paceline
