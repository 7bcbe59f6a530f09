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
Span largest_error_span(const CaseResult& result); // empty unless the outputs match
// "55x slower", "same" or "inconclusive".
Span verdict_span(const Comparison& comparison);
// "3.35 ms to 195 ms".
std::string describe_values(const Comparison& comparison);

std::string why_unchecked(const CaseResult& result);
// "IREE 3.14.0", and the runtime's version too if it is another.
std::string describe_toolchain(const ToolchainRecord& toolchain);

// "-1.2% +0.8%".
std::string describe_spread(const Estimate& estimate);
// Empty unless the case counts its items.
std::string describe_rate(const CaseResult& result);

// A share as a bar of ten cells.
std::string share_bar(double share);

// What the memory of a GPU includes, if the report shows that of some case.
void add_note_on_memory(Document& document, const Record& record, bool (*shows_memory)(const CaseResult&));

Line log_line(const std::string& log);
Line bug_report_line(const std::string& folder);

// The whole message, the commands that ran, the log and the repro folder.
void add_failure_details(Document& document, const CaseResult& result);
// The same under a heading. Adds nothing for a case that did not fail.
void add_failure_section(Document& document, const CaseResult& result);

// "5 pass, 1 fail".
Line outcome_totals(const Record& record);
// The same, from a word for each case.
Line totals_line(const std::vector<Span>& states);
// The same, with whatever else decides the record's exit code.
Line totals_line(const std::vector<Span>& states, const Record& record);

} // namespace paceline
