#pragma once

#include "record/record.hpp"

namespace paceline {

// A finding is a failure, and a case that could not be measured is an error. An expected failure and an
// inconclusive comparison are skipped.
std::string render_junit(const Record& record);

} // namespace paceline
