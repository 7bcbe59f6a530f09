#pragma once

#include "trace/byte_source.hpp"
#include "trace/capture.hpp"

namespace paceline {

// Reads a .tracy file of version 0.10 to 0.15, in memory that grows with its dispatches and not with its
// zones. A file that ends among the zones gives those before the tear, marked as damaged.
Result<Capture> read_tracy(ByteSource& source, const ReadOptions& options);

} // namespace paceline
