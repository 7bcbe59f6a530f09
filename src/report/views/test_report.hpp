#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// "compile error", "wrong values", "timeout in run", "unexpected pass", "changed stage" and so on.
Span test_state(const CaseResult& result);

Report test_report(const Record& record);

} // namespace paceline
