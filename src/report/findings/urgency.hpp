#pragma once

#include "record/record.hpp"

namespace paceline {

// The cases that need attention most come first.
struct Ranking {
  std::vector<const CaseResult*> cases;
  std::size_t count = 0; // of those that are findings or could not be measured
};

Ranking worst_first(const Record& record);

// False for a case that passed, and whose comparison shows neither a change nor a doubt.
bool is_noteworthy(const CaseResult& result, const Record& record);

} // namespace paceline
