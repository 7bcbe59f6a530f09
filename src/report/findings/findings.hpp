#pragma once

#include "record/outcome.hpp"
#include "report/document/document.hpp"

namespace paceline {

// What the cases have to report, the gravest first.
std::vector<Finding> findings_of(const Record& record);

// One message for a case, as JUnit and GitHub's annotations want it.
std::string describe_objection(const CaseResult& result, Objection objection);

} // namespace paceline
