#pragma once

#include "base/result.hpp"

#include <string_view>

namespace paceline::ir {

// Takes out the lines such as `#map = affine_map<...>`, and writes what they stand for wherever they are
// used. Fails if that makes the text longer than `limit`.
Result<std::string> without_aliases(std::string_view text, std::size_t limit);

} // namespace paceline::ir
