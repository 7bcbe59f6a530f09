#pragma once

#include "base/files.hpp"
#include "base/text.hpp"
#include "tensor/value.hpp"

namespace paceline {

enum class Passing : std::uint8_t { tensor, scalar, buffer, other };

// An argument of a function.
struct Argument {
  Passing passing = Passing::other;
  TensorType type; // for a buffer, the type of the result that it stores; see has_type()

  bool has_type() const { return !type.element.name.empty(); }
};

// The arguments in the first parenthesised list of `declaration`, in builtin or torch types.
std::vector<Argument> parse_arguments(std::string_view declaration);

// Nothing for one whose type is not known.
std::vector<std::optional<TensorType>> declared_types(const std::vector<Argument>& slots);

// The text of a function's argument list in an MLIR source of any size, or nothing if it is not there.
Result<std::optional<std::string>> find_declaration(const fs::path& source, std::string_view function);

Result<Strings> public_functions(const fs::path& source);

// Random floats, but zero for integers: they are often indices, and a wild one crashes the model.
Value default_input(const Argument& slot);

// Inputs that could be pasted as they are: a batch of 1, and 128 for any other open size.
Strings example_inputs(std::vector<Argument> slots);

} // namespace paceline
