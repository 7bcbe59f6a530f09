#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// A table and a plot for each series of cases that differ only in the point of a sweep.
void add_scaling(Document& document, const Record& record);

} // namespace paceline
