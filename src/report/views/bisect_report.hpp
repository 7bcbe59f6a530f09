#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

Report bisect_report(const Record& record);

} // namespace paceline
