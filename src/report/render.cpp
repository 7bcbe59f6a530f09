#include "report/render.hpp"

#include "record/record_json.hpp"
#include "report/compare_report.hpp"
#include "report/run_report.hpp"

namespace paceline {
namespace {

struct ReportFile {
  const char* name;
  std::string (*render)(const Record&);
};

// The record comes first, since the others can be made from it again.
constexpr auto k_files = std::to_array<ReportFile>({
  {"results.json", [](const Record& record) { return render(record, ReportFormat::json); }},
  {"commands.txt", render_commands},
});

} // namespace

std::string render(const Record& record, ReportFormat format, TextStyle style) {
  switch (format) {
  case ReportFormat::json:
    return record_to_json(record).dump();
  case ReportFormat::text:
    break;
  }
  return render_text(record.command == "compare" ? compare_report(record) : run_report(record), style);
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
  return {};
}

} // namespace paceline
