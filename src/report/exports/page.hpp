#pragma once

#include "record/record.hpp"

namespace paceline {

// One self-contained page, without scripts.
std::string render_page(const Record& record);

} // namespace paceline
