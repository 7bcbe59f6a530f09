#pragma once

#include "base/text.hpp"

namespace paceline::ir {

// A diff of two similar lists: gives the index in `theirs` of each item of `ours`. Differing runs of equal
// length are paired too, so the caller must check each pair.
std::vector<std::optional<std::size_t>> align(const Strings& ours, const Strings& theirs);

} // namespace paceline::ir
