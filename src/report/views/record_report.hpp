#pragma once

#include "report/document/document.hpp"
#include "report/findings/urgency.hpp"

namespace paceline {

Report report_of(const Record& record);

// With tables of only the first `count` cases of the ranking, in that order. Its title, totals and findings
// are those of the whole record.
Report report_of(const Record& record, const Ranking& ranking, std::size_t count);

} // namespace paceline
