#pragma once

#include "app/jobs/job.hpp"

namespace paceline {

Result<Conclusion> run_subject(const Subject& subject, const RunOptions& options, Progress& progress);

// `name` is that of a suite or a model.
Result<Conclusion> build_bundle(const std::string& name, const RunOptions& options, Progress& progress);

} // namespace paceline
