#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// A sentence such as "Adding --flag cures it."
Line change_of_flags(std::string_view verb, const Strings& flags, std::string effect);

// What the search of --explain for a flag found, in sentences, and the table of all that it tried. A case
// without such a search has neither.
std::vector<Line> conclusions_of_search(const CaseResult& result);
void add_experiments(Document& document, const CaseResult& result);

} // namespace paceline
