#pragma once

#include "base/files.hpp"

namespace paceline {

// Visits each line of an MLIR text that is not a comment, without its indentation. A line of weights may have
// gigabytes, so only the first 4 kB of each are given.
Result<> for_each_line_start(const fs::path& source, const std::function<void(std::string_view)>& visit);

} // namespace paceline
