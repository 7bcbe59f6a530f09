#pragma once

// What a search for a fault takes from the case that has it.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// For a case that is alive, it is a NaN. `budget` is the time for the whole search.
Symptom symptom_of(const CaseRun& run, Duration budget);

Result<bool> is_tolerated(const CaseRun& run, const Value& actual, const Value& expected);

// Calls a case with wrong outputs again, as it was called when it failed. Nothing for a case that fails in
// another way, and for one that is alive and gives no NaN.
Result<std::optional<Complaint>> complaint_of(const CaseRun& run, const Symptom& symptom, Workbench& bench);

// Of its source, in the message of a compile that failed.
std::optional<std::uint64_t> line_objected_to(const CaseRun& run);

} // namespace paceline
