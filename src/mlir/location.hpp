#pragma once

// What the text inside a loc() says.

#include "base/text.hpp"

#include <cstdint>
#include <set>

namespace paceline::ir {

// Its first line in the file of this name.
std::optional<std::uint64_t> line_in(std::string_view location, std::string_view file);

// What the user's framework calls it: a scope such as "jit(f)/mlp/tanh", or else the lines of its program,
// innermost first. Lines of `own_file`, the MLIR itself, do not count.
std::optional<std::string> layer_of(std::string_view location, std::string_view own_file);

// A location that tells a numbered operation in all that the compiler makes of it, and the way back.
std::string numbered_location(std::size_t number);
void add_numbers_in(std::string_view location, std::set<std::size_t>& numbers);

} // namespace paceline::ir
