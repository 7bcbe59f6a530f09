#pragma once

// The pieces from which the reports of all commands are put together.

#include "record/outcome.hpp"
#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// The first few, and how many more there are.
std::string list_ids(const Strings& ids);

Span outcome_span(Outcome outcome);
Span verification_span(const CaseResult& result);

std::string why_unchecked(const CaseResult& result);
// "IREE 3.14.0", and the runtime's version too if it is another.
std::string describe_toolchain(const ToolchainRecord& toolchain);

// "-1.2% +0.8%".
std::string describe_spread(const Estimate& estimate);
// Empty unless the case counts its items.
std::string describe_rate(const CaseResult& result);

// A share as a bar of ten cells.
std::string share_bar(double share);

// Each of these adds nothing if it has nothing to say.
void add_warnings(Document& document, const std::vector<const CaseResult*>& results);
// What the memory of a GPU includes, if the report shows that of some case.
void add_note_on_memory(Document& document, const Record& record, bool (*shows_memory)(const CaseResult&));
// Cases that fail with the same signature are shown together.
void add_failures(Document& document, const std::vector<const CaseResult*>& results);

// Its message, and where to find more.
void add_failure_details(Document& document, const CaseResult& result);

// "5 pass, 1 fail".
Line outcome_totals(const Record& record);
// The same, from a word for each case.
Line totals_line(const std::vector<Span>& states);
// The same, with whatever else decides the record's exit code.
Line totals_line(const std::vector<Span>& states, const Record& record);

// Their warnings and failures, and then the warnings about the whole run.
Document problems_of(const std::vector<const CaseResult*>& results, const Record& record);

} // namespace paceline
