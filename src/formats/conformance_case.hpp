#pragma once

#include "plan/case.hpp"

namespace paceline {

// The folders of iree-test-suites' onnx_ops: a model, its data, and a flag file for iree-run-module.

bool is_conformance_case(const fs::path& folder);

// The cases at or below `folder`, sorted.
std::vector<fs::path> find_conformance_cases(const fs::path& folder);

Result<Model> read_conformance_case(const fs::path& folder);

} // namespace paceline
