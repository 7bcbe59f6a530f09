#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// For each model that was timed with several targets on one device, which of them was the fastest.
std::vector<Finding> fastest_targets(const Record& record);

} // namespace paceline
