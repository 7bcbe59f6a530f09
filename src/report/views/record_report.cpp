#include "report/views/record_report.hpp"

#include "report/parts/case_parts.hpp"
#include "report/views/bisect_report.hpp"
#include "report/views/compare_report.hpp"
#include "report/views/run_report.hpp"
#include "report/views/test_report.hpp"

namespace paceline {
namespace {

std::string versions_in(const Record& record) {
  if (record.bisect && !record.bisect->steps.empty()) {
    return fmt::format("IREE {} to {}", record.bisect->steps.front().version,
                       record.bisect->steps.back().version);
  }
  const auto& [base, head] = record.toolchains;
  if (!base || !head) {
    return head ? describe_toolchain(*head) : "";
  }
  if (describe_toolchain(*base) == describe_toolchain(*head)) {
    return "base and head, both " + describe_toolchain(*head);
  }
  return fmt::format("{} (base) and {} (head)", describe_toolchain(*base), describe_toolchain(*head));
}

std::string title_of(const Record& record) {
  Strings machines;
  for (const CaseResult& result : record.cases) {
    if (!result.machine.empty() && !has(machines, result.machine)) {
      machines.push_back(result.machine);
    }
  }
  Strings parts{versions_in(record), machines.empty() ? "" : "on " + list_ids(machines)};
  std::erase(parts, "");
  return fmt::format("{}{}{}", name_of(record.command), parts.empty() ? "" : ": ", join(parts, " "));
}

Report view_of(const Record& record) {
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

} // namespace

Report report_of(const Record& record) {
  Report report = view_of(record);
  report.title = title_of(record);
  for (const std::string& warning : record.warnings) {
    report.caveats.push_back(line_of(warning, Tone::caution));
  }
  return report;
}

Report report_of(const Record& record, const Ranking& ranking, std::size_t count) {
  Report report = report_of(record);
  if (record.command == RecordKind::test) { // its tables are summaries already
    return report;
  }
  Record part{.command = record.command,
              .toolchains = record.toolchains,
              .fail_on_inconclusive = record.fail_on_inconclusive,
              .fail_on_unchecked = record.fail_on_unchecked,
              .bisect = record.bisect};
  for (const CaseResult* result : std::span(ranking.cases).first(std::min(count, ranking.cases.size()))) {
    part.cases.push_back(*result);
  }
  Report of_part = view_of(part);
  report.overview = std::move(of_part.overview);
  report.details = std::move(of_part.details);
  return report;
}

} // namespace paceline
