#pragma once

// What a comparison may name as the causes of its change. Every format takes them from here.

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

// The certain changes of kernels and of overhead, the largest cause first.
std::vector<KernelChange> causes_of(const CaseResult& result);

// Adds nothing for a case whose profiles were not compared.
void add_causes(Document& document, const CaseResult& result);

} // namespace paceline
