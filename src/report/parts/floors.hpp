#pragma once

// Kernels against the limits of their device.

#include "record/case_result.hpp"
#include "report/document/document.hpp"

namespace paceline {

// The kernels and all that lies outside them.
Duration profiled_time(const CaseResult& result);

// Whether the work of any kernel has been counted.
bool has_work(const CaseResult& result);

// The kernels that are furthest above their floors, and a picture.
void add_floors(Document& document, const CaseResult& result, const std::string& title);

// Only for a case whose floors are known.
std::optional<Finding> where_to_gain(const CaseResult& result);

// With as much as is known of each.
Listing all_kernels(const CaseResult& result);

// As many as fit into a line, and how many more there are.
std::string describe_layers(const Strings& layers);

} // namespace paceline
