#pragma once

#include "base/json/json.hpp"
#include "record/record.hpp"

namespace paceline {

bool is_google_benchmark(const Json& json);

// A case for each benchmark, with its repetitions as samples of the latency.
Result<Record> record_of_google_benchmark(const Json& json);

} // namespace paceline
