#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

Report report_of(const Record& record);

// The cases that need attention most come first. `count` is how many of them are findings or could not be
// measured.
struct Ranking {
  std::vector<const CaseResult*> cases;
  std::size_t count = 0;
};

Ranking worst_first(const Record& record);

// Of the first `count` cases of the ranking alone, in that order.
Report report_of(const Record& record, const Ranking& ranking, std::size_t count);

// Markdown that fits into a comment on GitHub.
std::string render_summary(const Record& record);

// Workflow commands that make GitHub show the worst cases beside the job.
std::string render_annotations(const Record& record);

} // namespace paceline
