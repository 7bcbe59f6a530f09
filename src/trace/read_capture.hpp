#pragma once

#include "base/files.hpp"
#include "trace/byte_source.hpp"
#include "trace/capture.hpp"

namespace paceline {

// The format is told from the content.
Result<Capture> read_capture(ByteSource& source, const ReadOptions& options);

// "-" is standard input.
Result<Capture> read_capture(const fs::path& file, const ReadOptions& options);

// What is missing from a capture, or nothing if it is whole.
std::optional<std::string> describe_gaps(const Capture& capture);

} // namespace paceline
