#pragma once

#include "trace/byte_source.hpp"
#include "trace/capture.hpp"

namespace paceline {

// Reads what a runtime built with IREE's console tracing provider prints. Other lines are passed over, and so
// is anything in front of a trace line, such as a CI system's time stamp.
Result<Capture> read_console_log(ByteSource& source, const ReadOptions& options);

// Returns `text` without its trace lines.
std::string without_console_zones(std::string_view text);

} // namespace paceline
