#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

Report compare_report(const Record& record);

// All that is known of one compared case beyond its verdict.
void add_comparison_details(Document& document, const CaseResult& result);

} // namespace paceline
