#pragma once

#include "base/text.hpp"

namespace paceline::ir {

// For each of `ours`, its place among `theirs`, where the two lists differ only here and there. Stretches of
// equal length between parts that agree are paired too, so the caller must see whether a pair will do.
std::vector<std::optional<std::size_t>> align(const Strings& ours, const Strings& theirs);

} // namespace paceline::ir
