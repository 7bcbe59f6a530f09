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

std::string render(const Record& record, ReportFormat format, TextStyle style = {});

// The text without its last line, which would speak of the whole command.
std::string render_findings(const Record& record, TextStyle style);

// The files that every command leaves in its output folder.
Strings report_file_names();
Result<> write_report_files(OutputFolder& out, const Record& record);

} // namespace paceline
