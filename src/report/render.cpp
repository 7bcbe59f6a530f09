#include "report/render.hpp"

#include "record/record_json.hpp"
#include "report/bisect_report.hpp"
#include "report/compare_report.hpp"
#include "report/explanation.hpp"
#include "report/junit.hpp"
#include "report/run_report.hpp"
#include "report/test_report.hpp"

namespace paceline {
namespace {

struct ReportFile {
  const char* name;
  std::string (*render)(const Record&);
};

// The record comes first, since the others can be made from it again.
constexpr auto k_files = std::to_array<ReportFile>({
  {k_record_file, [](const Record& record) { return render(record, ReportFormat::json); }},
  {"commands.txt", render_commands},
  {"junit.xml", render_junit},
});

Document report_of(const Record& record) {
  if (record.bisect) {
    return bisect_report(record);
  }
  if (record.command == "compare") {
    return compare_report(record);
  }
  return record.command == "test" ? test_report(record) : run_report(record);
}

} // namespace

std::string render(const Record& record, ReportFormat format, TextStyle style) {
  switch (format) {
  case ReportFormat::json:
    return record_to_text(record);
  case ReportFormat::junit:
    return render_junit(record);
  case ReportFormat::text:
    break;
  }
  return render_text(report_of(record), style);
}

Strings report_file_names() {
  Strings names(k_files.size());
  std::ranges::transform(k_files, names.begin(), &ReportFile::name);
  return names;
}

Result<> write_report_files(OutputFolder& out, const Record& record) {
  for (const ReportFile& file : k_files) {
    TRY(out.write(file.name, file.render(record)));
  }
  for (const CaseResult& result : record.cases) {
    if (result.explanation && result.repro &&
        is_below(absolute_path(*result.repro, out.path()), out.path()) &&
        is_folder(out.path() / *result.repro)) {
      TRY(out.write(*result.repro + "/issue.md", render_issue(record, result)));
    }
  }
  return {};
}

} // namespace paceline
