#pragma once

// Modules that are made of some of a function's operations.

#include "mlir/graph.hpp"

namespace paceline::ir {

// A subset of a function's operations. Values that they read from outside the subset become arguments.
struct Piece {
  Nodes operations;
  Nodes results;

  auto operator<=>(const Piece&) const = default;
};

// A module made from a piece. The location of each operation encodes its NodeId.
struct Cut {
  Operation module;
  std::vector<Port> arguments;
  std::vector<Port> results;
};

// Keeps the globals and functions that the piece needs. Uses of a node in `fed` read a new argument instead,
// even if that node is in the piece or has Role::support.
Cut cut(const Operation& module, const Graph& graph, const Piece& piece, const Nodes& fed = {});

// A copy of the whole module in which the location of each node's operation encodes its NodeId.
Operation numbered(const Operation& module, const Graph& graph);

// The float tensors that the piece has as literals or globals.
Nodes weights_of(const Graph& graph, const Piece& piece);
// Replaces one float type with another, in a module that has no weights.
void widen(Operation& module, std::string_view narrow, std::string_view wide);

} // namespace paceline::ir
