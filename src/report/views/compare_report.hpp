#pragma once

#include "record/outcome.hpp"
#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// "+4.2%", or "2.41x" and "0.41x" for a large change.
std::string format_ratio(double ratio);
// The same, or "from 0" and "to 0" for a count that has no ratio.
std::string format_change(double ratio);
Span verdict_span(const Comparison& comparison);

// What it is about this case, for a report that has one message for each.
std::string describe_objection(const CaseResult& result, Objection objection);

Report compare_report(const Record& record);

} // namespace paceline
