#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// For each case that was tuned: what was tried, what won, what that costs, and how to use it.
void add_tunings(Report& report, const Record& record);

} // namespace paceline
