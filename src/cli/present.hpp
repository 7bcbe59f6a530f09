#pragma once

#include "app/jobs/legacy.hpp"
#include "app/workspace.hpp"
#include "cli/console.hpp"
#include "record/outcome.hpp"

namespace paceline {

// Shows what a command found, and gives its exit code.

Result<ExitCode> present(const Conclusion& conclusion, Presentation output, Console& console);
// The document goes to `file`, or to stdout if that is empty.
Result<ExitCode> present(LegacyConclusion conclusion, const std::string& file, Console& console);

// The report alone, and what GitHub is told. The record's paths start from `root`. `written` is the folder
// with its reports, or empty if there is none.
Result<ExitCode> present_record(const Record& record, const fs::path& root, const fs::path& written,
                                Presentation output, Console& console);

} // namespace paceline
