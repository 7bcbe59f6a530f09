#pragma once

#include "record/case_result.hpp"

#include <functional>

namespace paceline {

// Called with each case as soon as it has a result, from any thread. `position` is the case's place in
// the request. After an interrupt, the cases that were not finished give no result. A case is given again
// when its causes have been found.
using ResultSink = std::function<void(std::size_t position, CaseResult result)>;

} // namespace paceline
