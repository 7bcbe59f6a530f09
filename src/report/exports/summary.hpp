#pragma once

#include "record/record.hpp"

namespace paceline {

// Markdown that fits into a comment on GitHub.
std::string render_summary(const Record& record);

// Workflow commands that make GitHub show the worst cases beside the job.
std::string render_annotations(const Record& record);

} // namespace paceline
