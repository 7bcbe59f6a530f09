#pragma once

#include "app/jobs/legacy.hpp"
#include "app/workspace.hpp"
#include "cli/console.hpp"
#include "record/outcome.hpp"

namespace paceline {

// Shows what a command found, and gives its exit code.

Result<ExitCode> present(const Conclusion& conclusion, ReportFormat format, Console& console);
// The document goes to `file`, or to stdout if that is empty.
Result<ExitCode> present(LegacyConclusion conclusion, const std::string& file, Console& console);

// The report alone, and what GitHub is told. `folder` may be empty.
Result<ExitCode> present_record(const Record& record, const fs::path& folder, ReportFormat format,
                                Console& console);

} // namespace paceline
