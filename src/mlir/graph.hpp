#pragma once

// The dataflow graph of one function, with its callees inlined.

#include "base/result.hpp"
#include "mlir/operation.hpp"
#include "tensor/tensor.hpp"

#include <map>

namespace paceline::ir {

using NodeId = std::size_t;
using Nodes = std::vector<NodeId>; // ascending

enum class Role : std::uint8_t {
  argument,
  support,    // a constant, size or cast; copied into each piece that reads it, and never reported
  annotation, // describes its first operand, and is kept wherever that operand is
  operation,
};

struct Node {
  Operation op; // an argument has only its result
  Role role = Role::operation;
  Nodes operands;                   // including the writes that must precede this node
  Nodes inputs;                     // the nearest arguments and operations, skipping support nodes
  std::vector<std::size_t> outputs; // the results that are used; empty if one cannot be returned
  bool is_constant = false;         // it depends on no argument
};

// One result of one node.
struct Port {
  NodeId node = 0;
  std::size_t index = 0;

  auto operator<=>(const Port&) const = default;
};

struct Graph {
  Operation function; // without its body
  std::vector<Node> nodes;
  std::vector<Value> returned;
  std::map<std::string, Port> ports; // by the names of values

  const Value& value_at(Port port) const { return nodes[port.node].op.results[port.index]; }
  Nodes operations() const;
  // The operations that a returned value comes from.
  Nodes sources_of(const Value& value) const;
  // The operations that produce the function's returned and stored values.
  Nodes exits() const;
};

// The error says why this function cannot be cut.
Result<Graph> graph_of(const Operation& module, std::string_view function);

Strings public_functions(const Operation& module);

// As people call it: "onnx.Conv" in place of "torch.operator".
std::string kind_of(const Operation& op);

// Nothing unless it is a tensor that can be passed to a function, and taken from one.
std::optional<TensorType> passable_type(std::string_view type);

} // namespace paceline::ir
