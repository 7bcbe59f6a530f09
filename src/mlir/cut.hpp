#pragma once

// Modules that are made of some of a function's operations.

#include "mlir/graph.hpp"

namespace paceline::ir {

// Whatever these operations read from others becomes an argument.
struct Piece {
  Nodes operations;
  Nodes results;

  auto operator<=>(const Piece&) const = default;
};

// Each node's location is its number.
struct Cut {
  Operation module;
  std::vector<Port> arguments;
  std::vector<Port> results;
};

// It keeps the globals and functions that the piece needs. The readers of a node in `fed` get an argument in
// its place even if it is in the piece, or is support.
Cut cut(const Operation& module, const Graph& graph, const Piece& piece, const Nodes& fed = {});

// The whole module, with numbers as locations.
Operation numbered(const Operation& module, const Graph& graph);

// The float tensors that the piece has as literals or globals.
Nodes weights_of(const Graph& graph, const Piece& piece);
// Replaces one float type with another, in a module that has no weights.
void widen(Operation& module, std::string_view narrow, std::string_view wide);

} // namespace paceline::ir
