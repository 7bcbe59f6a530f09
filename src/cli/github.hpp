#pragma once

#include "base/files.hpp"
#include "cli/console.hpp"
#include "record/outcome.hpp"

namespace paceline {

// The address of the job, if this runs on GitHub Actions.
std::string github_job_url();

// There, writes the step's summary, outputs and annotations. `folder` may be empty. A failure is only a
// warning.
void tell_github(const Record& record, ExitCode code, const fs::path& folder, Console& console);

} // namespace paceline
