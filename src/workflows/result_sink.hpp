#pragma once

#include "record/case_result.hpp"

#include <functional>

namespace paceline {

// Called with each case as soon as its result is final, from any thread. `position` is the case's place in
// the request. After an interrupt, the cases that were not finished give no result. A case is given once
// more when it has been explained.
using ResultSink = std::function<void(std::size_t position, CaseResult result)>;

} // namespace paceline
