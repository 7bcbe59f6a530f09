#include "report/exports/summary.hpp"

#include "base/enum.hpp"
#include "record/comparison.hpp"
#include "record/outcome.hpp"
#include "report/views/bisect_report.hpp"
#include "report/views/compare_report.hpp"
#include "report/views/run_report.hpp"
#include "report/views/test_report.hpp"

namespace paceline {
namespace {

// It orders the cases that nothing is held against.
enum class Interest : std::uint8_t { doubtful, changed, none };

Interest interest_of(const CaseResult& result) {
  if (result.outcome() == Outcome::flaky || result.measured_on || has_gated(result, Verdict::inconclusive)) {
    return Interest::doubtful;
  }
  return has_changed(result.compared().metrics) ? Interest::changed : Interest::none;
}

std::pair<Objection, Interest> urgency_of(const CaseResult& result, const Record& record) {
  const Objection objection = objection_to(result, record);
  return {objection, objection == Objection::none ? interest_of(result) : Interest::none};
}

double worst_ratio(const CaseResult& result) {
  double worst = 0;
  for (const Comparison& comparison : result.compared().metrics) {
    worst = comparison.gated ? std::max(worst, comparison.ratio) : worst;
  }
  return worst;
}

Document how_to_go_on(const Record& record, const Ranking& ranking) {
  Document document{Heading{"Next"}};
  if (record.ci_url.empty()) {
    document.emplace_back(
      line_of("The run's output folder has report.html, the logs and the repro folders."));
  } else {
    document.emplace_back(line_of(fmt::format(
      "report.html, the logs and the repro folders are among the artifacts of {} if the job uploads them:",
      record.ci_url)));
    if (const std::string run = fs::path(record.ci_url).filename(); parse_number<std::uint64_t>(run)) {
      document.emplace_back(Quote{"gh run download " + run});
    }
  }
  if (!ranking.cases.empty()) {
    Strings words{"paceline", std::string(name_of(record.command))};
    append(words, record.arguments);
    if (!record.bisect) {
      words.push_back("--filter=" + ranking.cases.front()->id);
    }
    append(document, {line_of("To run one case again:"), Quote{shorten(shell_line(words), 1000)}});
  }
  return document;
}

std::string annotation_text(std::string_view text, bool is_property) {
  const std::string escaped = replace_all(replace_all(printable(text), "%", "%25"), "\n", "%0A");
  return is_property ? replace_all(replace_all(escaped, ":", "%3A"), ",", "%2C") : escaped;
}

} // namespace

Report report_of(const Record& record) {

  switch (record.command) {
  case RecordKind::compare:
    return compare_report(record);
  case RecordKind::test:
    return test_report(record);
  case RecordKind::bisect:
    return bisect_report(record);
  case RecordKind::run:
  case RecordKind::build:
  case RecordKind::tune:
    break;
  }
  return run_report(record);
}

Report report_of(const Record& record, const Ranking& ranking, std::size_t count) {
  Record part{.command = record.command,
              .complete = record.complete,
              .shard = record.shard,
              .toolchains = record.toolchains,
              .warnings = record.warnings,
              .fail_on_inconclusive = record.fail_on_inconclusive,
              .fail_on_unchecked = record.fail_on_unchecked,
              .bisect = record.bisect};
  for (const CaseResult* result : std::span(ranking.cases).first(std::min(count, ranking.cases.size()))) {
    part.cases.push_back(*result);
  }
  return report_of(part);
}

Ranking worst_first(const Record& record) {
  Ranking ranking;
  for (const CaseResult& result : record.cases) {
    ranking.cases.push_back(&result);
    ranking.count += objection_to(result, record) != Objection::none ? 1U : 0U;
  }
  std::ranges::stable_sort(ranking.cases, {}, [&](const CaseResult* result) {
    return std::pair(urgency_of(*result, record), -worst_ratio(*result));
  });
  return ranking;
}

std::string render_summary(const Record& record) {
  constexpr std::size_t k_most_bytes =
    54'000; // a comment may have 65,536 characters, and the ending needs room
  constexpr std::size_t k_rows = 20;
  constexpr std::size_t k_detailed = 3;
  const Ranking ranking = worst_first(record);
  const Report whole = report_of(record);
  Document document{Heading{fmt::format("paceline {}", name_of(record.command))}, whole.totals};
  if (record.command == RecordKind::test) { // its report is a summary already
    append(document, whole.problems);
    append(document, whole.overview);
  } else {
    const Report worst = report_of(record, ranking, k_rows);
    append(document, worst.overview);
    if (ranking.cases.size() > k_rows) {
      document.emplace_back(
        line_of(fmt::format("and {}", count_of(ranking.cases.size() - k_rows, "more case"))));
    }
    append(document, worst.problems);
  }
  if (const auto noteworthy = std::ranges::count_if(ranking.cases,
                                                    [&](const CaseResult* result) {
                                                      return urgency_of(*result, record) !=
                                                             std::pair(Objection::none, Interest::none);
                                                    });
      noteworthy > 0) {
    append(document,
           report_of(record, ranking, std::min(k_detailed, static_cast<std::size_t>(noteworthy))).details);
  }
  std::string text;
  for (const Block& block : document) {
    const std::string more = render_markdown({block});
    if (text.size() + more.size() > k_most_bytes) {
      text += "The rest is too long to show here.\n\n";
      break;
    }
    text += more;
  }
  return text + render_markdown(how_to_go_on(record, ranking));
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
