#pragma once

#include "base/files.hpp"
#include "record/record.hpp"

namespace paceline {

// A record of ours, its output folder, or a report of Google Benchmark.
Result<Record> read_stored_results(const fs::path& path);

// The same, or a history of iree-amd-aie. A run without an id gets a hash of its content.
Result<std::vector<Record>> read_stored_runs(const fs::path& path);

} // namespace paceline
