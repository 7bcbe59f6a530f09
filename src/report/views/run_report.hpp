#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

Report run_report(const Record& record);

// A shell script of the stock IREE commands behind each case.
std::string render_commands(const Record& record);

} // namespace paceline
