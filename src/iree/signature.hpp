#pragma once

#include "base/files.hpp"
#include "tensor/tensor.hpp"

namespace paceline {

enum class Passing : std::uint8_t { tensor, scalar, other };

// An argument of a function.
struct Slot {
  Passing passing = Passing::other;
  TensorType type; // of a tensor or a scalar
};

// The arguments in the first parenthesised list of `declaration`, in builtin or torch types.
std::vector<Slot> parse_arguments(std::string_view declaration);

// The text of a function's argument list in an MLIR source of any size, or nothing if it is not there.
Result<std::optional<std::string>> find_declaration(const fs::path& source, std::string_view function);

} // namespace paceline
