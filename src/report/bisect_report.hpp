#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

namespace paceline {

Document bisect_report(const Record& record);

} // namespace paceline
