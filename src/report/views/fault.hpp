#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// Null for a case without one.
const Fault* fault_of(const CaseResult& result);

// What --explain found for each case, or else that it exists.
void add_faults(Document& document, const Record& record);

// A bug report for IREE's tracker, in Markdown, around the text of a reproducer and of its script.
std::string render_fault_issue(const Record& record, const CaseResult& result, const Fault& fault,
                               std::string_view source, std::string_view script);

} // namespace paceline
