#include "report/render.hpp"

#include "record/merge.hpp"
#include "record/record_json.hpp"
#include "report/exports/figures.hpp"
#include "report/exports/issue.hpp"
#include "report/exports/junit.hpp"
#include "report/exports/page.hpp"
#include "report/exports/summary.hpp"
#include "report/parts/fault.hpp"
#include "report/views/record_report.hpp"
#include "report/views/run_report.hpp"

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
  {"summary.md", render_summary},
  {"report.html", render_page},
  {"junit.xml", render_junit},
});

// With the paths of its files as seen from the working folder, so that they can be pasted.
Report report_for_terminal(Record record, const std::string& folder) {
  for (CaseResult& result : record.cases) {
    result = moved_below(std::move(result), folder);
  }
  return report_of(record);
}

} // namespace

std::string render(const Record& record, ReportFormat format, const TextOptions& text) {
  switch (format) {
  case ReportFormat::json:
    return record_to_text(record);
  case ReportFormat::junit:
    return render_junit(record);
  case ReportFormat::markdown:
    return render_summary(record);
  case ReportFormat::html:
    return render_page(record);
  case ReportFormat::csv:
    return render_record_csv(record);
  case ReportFormat::bencher:
    return render_bencher(record);
  case ReportFormat::github_action_benchmark:
    return render_github_action_benchmark(record);
  case ReportFormat::text:
    break;
  }
  return render_text(in_terminal_order(report_for_terminal(record, text.folder), text.detail), text.style);
}

std::string render_so_far(const Record& record, const TextOptions& text) {
  Report report = report_for_terminal(record, text.folder);
  report.totals = {};
  for (Finding& finding : report.findings) {
    finding.command.clear();
  }
  return render_text(in_terminal_order(report, text.detail), text.style);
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
  const auto is_here = [&](const std::string& name) {
    return is_inner_name(name) && is_folder(out.path() / name);
  };
  for (const CaseResult& result : record.cases) {
    if (result.explanation && result.base() != nullptr && result.repro && is_here(*result.repro)) {
      TRY(out.write(*result.repro + "/issue.md", render_issue(record, result)));
    }
    if (const Fault* const fault = fault_of(result);
        fault != nullptr && fault->reproducer && is_here(*fault->reproducer)) {
      const auto text_of = [folder = out.path() / *fault->reproducer](const char* name) {
        return read_start(folder / name, 1'000'000).value_or("");
      };
      TRY(out.write(*fault->reproducer + "/issue.md",
                    render_fault_issue(record, result, *fault, text_of("model.mlir"), text_of("repro.sh"))));
    }
  }
  return {};
}

} // namespace paceline
