#pragma once

#include "record/record.hpp"

namespace paceline {

// A bug report for IREE's tracker, in Markdown, about a case that has a base.
std::string render_issue(const Record& record, const CaseResult& result);

} // namespace paceline
