#pragma once

// Attributes such as affine_map<(d0, d1)[s0] -> (d0 * 2 + d1, s0 ceildiv 16)>.

#include "base/text.hpp"

#include <cstdint>

namespace paceline::ir {

// What follows the arrow, one expression each.
std::vector<std::string_view> results_of_map(std::string_view map);

// The first result, for these values of its dimensions and then of its symbols. Nothing if that is undefined.
std::optional<std::int64_t> apply_map(std::string_view map, const std::vector<std::int64_t>& operands);

} // namespace paceline::ir
