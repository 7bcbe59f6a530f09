#pragma once

#include "base/files.hpp"
#include "plan/file/toml.hpp"
#include "plan/sequence.hpp"

namespace paceline {

// From the keys `calls`, `buffers` and `expected_buffers` of a model's table. Relative paths start from
// `base`.
Result<Sequence> read_sequence(const TomlValue& model, const fs::path& base);

} // namespace paceline
