#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// Null for a case without one.
const Fault* fault_of(const CaseResult& result);

// Such as "3 of 9 operations".
std::string faulty_part_of_model(const Fault& fault);

// The operations, the kernel and the pass that --explain found. Adds nothing for a case without a fault.
void add_fault(Document& document, const CaseResult& result);

// A bug report for IREE's tracker, in Markdown, around the text of a reproducer and of its script.
std::string render_fault_issue(const Record& record, const CaseResult& result, const Fault& fault,
                               std::string_view source, std::string_view script);

} // namespace paceline
