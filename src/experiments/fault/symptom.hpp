#pragma once

// What a search for a fault takes from the case that has it.

#include "experiments/fault/inquest.hpp"

namespace paceline {

// For a case that has not failed, the symptom to look for is a NaN. `budget` is the time for the whole
// search.
Symptom symptom_of(const CaseRun& run, Duration budget);

Result<bool> is_tolerated(const CaseRun& run, const Value& actual, const Value& expected);

// Repeats the call that gave a case wrong outputs. Nothing if the case fails in another way, or if it has not
// failed and gives no NaN.
Result<std::optional<Complaint>> complaint_of(const CaseRun& run, const Symptom& symptom, Workbench& bench);

// The source line that the error of a failed compile names.
std::optional<std::uint64_t> line_objected_to(const CaseRun& run);

} // namespace paceline
