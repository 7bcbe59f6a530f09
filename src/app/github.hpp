#pragma once

#include "base/files.hpp"
#include "base/progress.hpp"
#include "record/outcome.hpp"

namespace paceline {

// The address of the job, if this runs on GitHub Actions.
std::string github_job_url();

// On GitHub Actions, writes the step's summary and outputs, and returns the annotations for its log. `folder`
// may be empty. A failure is only a warning.
std::string tell_github(const Record& record, ExitCode code, const fs::path& folder, Progress& progress);

} // namespace paceline
