#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// For cases that fail with the same signature. The first of them stands for the rest.
Finding failure_finding(const std::vector<const CaseResult*>& results, const Record& record);

// For a case that works, but whose base failed.
Finding base_failure_finding(const CaseResult& result);

// Gives the finding about a failing case what --explain found, and the command to go on with.
void add_way_on(Finding& finding, const CaseResult& result, const Record& record);

} // namespace paceline
