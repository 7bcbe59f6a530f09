#pragma once

#include "report/document/document.hpp"

namespace paceline {

// The lines of a table in a terminal of that width, or of any width for 0. To make it fit, expendable columns
// are left out first. Then the widest columns of text get lines of their own. A number is never broken.
std::vector<Line> lines_of(const Table& table, std::size_t width);

} // namespace paceline
