#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// For each model that was timed with several targets on one device, which of them was the fastest.
void add_ranking(Document& document, const Record& record);

} // namespace paceline
