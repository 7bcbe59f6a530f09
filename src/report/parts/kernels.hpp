#pragma once

// Where the time of one case goes, and with --explain how far each kernel is from its device's limits.

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

// It adds nothing if the case has no profile. A case that was tuned is shown with the winner's flags too.
void add_kernels(Document& document, const CaseResult& result);

} // namespace paceline
