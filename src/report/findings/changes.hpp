#pragma once

#include "record/record.hpp"
#include "report/document/document.hpp"

namespace paceline {

// For the verdicts `slower` and `faster`. `since` goes after the change, as in " since 3.8.0".
Finding change_finding(const CaseResult& result, const Comparison& comparison, const Record& record,
                       std::string_view subject, std::string_view since = "");

Finding inconclusive_finding(const CaseResult& result, const Comparison& comparison, const Record& record);

// The start of a sentence on a metric: "mlp/cpu/local" for latency, and else "The memory of mlp/cpu/local".
std::string subject_of(Metric metric, std::string_view id);

} // namespace paceline
