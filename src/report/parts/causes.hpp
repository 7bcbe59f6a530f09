#pragma once

// What a comparison may name as the causes of its change. Every format takes them from here.

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

// The certain changes of kernels and of overhead, the largest cause first.
std::vector<KernelChange> causes_of(const CaseResult& result);

// " because of the kernel K and copies", for a time that changed by `ratio`. Empty if no cause is certain.
Line because_clause(const CaseResult& result, double ratio);

// Only if profiles were compared, and gave no cause.
std::optional<Line> why_no_cause(const CaseResult& result);

// Adds nothing for a case whose profiles were not compared.
void add_causes(Document& document, const CaseResult& result);

} // namespace paceline
