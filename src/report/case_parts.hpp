#pragma once

// The pieces from which the reports of all commands are put together.

#include "record/record.hpp"
#include "report/document.hpp"

namespace paceline {

Span outcome_span(Outcome outcome);
Span verification_span(const CaseResult& result);

// "IREE 3.14.0", and the runtime's version too if it is another.
std::string describe_toolchain(const ToolchainRecord& toolchain);

// A share as a bar of ten cells.
std::string share_bar(double share);

// Each of these adds nothing if it has nothing to say.
void add_kernels(Document& document, const CaseResult& result);
void add_warnings(Document& document, const std::vector<const CaseResult*>& results);
// Cases that fail with the same words are shown together.
void add_failures(Document& document, const std::vector<const CaseResult*>& results);

// "5 pass, 1 fail".
Line outcome_totals(const Record& record);

} // namespace paceline
