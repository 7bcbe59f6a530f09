#pragma once

#include "trace/byte_source.hpp"
#include "trace/capture.hpp"

namespace paceline {

inline constexpr std::string_view k_ireeprof_magic = "IRPF";

// Reads the native profile of IREE 3.12 and later. The benchmark tool flushes after every call, so each
// chunk of events counts as one iteration. A torn file gives what precedes the tear, marked as damaged.
Result<Capture> read_ireeprof(ByteSource& source);

} // namespace paceline
