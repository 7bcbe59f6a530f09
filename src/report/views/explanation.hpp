#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// Adds nothing for a case without one.
void add_explanation(Document& document, const CaseResult& result);

// A bug report for IREE's tracker, in Markdown, about a case that has a base.
std::string render_issue(const Record& record, const CaseResult& result);

} // namespace paceline
