#pragma once

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

Item warning_item(const Strings& ids, std::string warning);

// An item for each warning of these cases and of their bases, with the cases that it concerns.
Document warnings_about(const std::vector<const CaseResult*>& results);

} // namespace paceline
