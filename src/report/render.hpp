#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"
#include "stages/shared/output_folder.hpp"

namespace paceline {

enum class ReportFormat : std::uint8_t {
  text,
  json,
  markdown,
  html,
  junit,
  csv,
  bencher,
  github_action_benchmark
};

constexpr auto enum_names(ReportFormat /*tag*/) {
  return std::array{"text", "json", "markdown", "html", "junit", "csv", "bencher", "github-action-benchmark"};
}

// What the user wants on standard output.
struct Presentation {
  ReportFormat format = ReportFormat::text;
  Detail detail = Detail::findings;
};

struct TextOptions {
  TextStyle style;
  Detail detail = Detail::findings;
  std::string folder = "."; // of the record's logs and repro folders, as the user would type it
};

std::string render(const Record& record, ReportFormat format, const TextOptions& text = {});

// As text, for a command that goes on: without the totals and the commands to run next.
std::string render_so_far(const Record& record, const TextOptions& text);

// The files that every command leaves in its output folder.
Strings report_file_names();
Result<> write_report_files(OutputFolder& out, const Record& record);

} // namespace paceline
