#pragma once

// What the text inside a loc() says.

#include "base/text.hpp"

#include <cstdint>
#include <set>

namespace paceline::ir {

// The first line number that the location gives for `file`.
std::optional<std::uint64_t> line_in(std::string_view location, std::string_view file);

// The name in the user's framework: a scope such as "jit(f)/mlp/tanh", or else source lines, innermost first.
// Lines of `own_file`, the MLIR itself, are ignored.
std::optional<std::string> layer_of(std::string_view location, std::string_view own_file);

// Encodes an operation's number as a location, which the compiler propagates. add_numbers_in() decodes it.
std::string numbered_location(std::size_t number);
void add_numbers_in(std::string_view location, std::set<std::size_t>& numbers);

} // namespace paceline::ir
