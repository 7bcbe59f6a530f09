#include "mlir/cut.hpp"

#include "mlir/location.hpp"

namespace paceline::ir {
namespace {

// Which nodes a piece computes, and which values it is given.
struct Extent {
  std::vector<bool> is_inside;
  std::set<Port> arguments;
};

Extent extent_of(const Graph& graph, const Piece& piece, const Nodes& fed) {
  Extent extent{std::vector<bool>(graph.nodes.size())};
  for (const Nodes* nodes : {&piece.operations, &piece.results}) {
    std::ranges::for_each(*nodes, [&](NodeId id) { extent.is_inside[id] = true; });
  }
  for (NodeId id = graph.nodes.size(); id-- > 0;) {
    for (const std::string& name : extent.is_inside[id] ? values_read_by(graph.nodes[id].op) : Strings()) {
      const Port port = graph.ports.at(name);
      const bool is_fed = std::ranges::binary_search(fed, port.node);
      if (!is_fed && graph.nodes[port.node].role == Role::support) {
        extent.is_inside[port.node] = true;
      } else if (is_fed || !extent.is_inside[port.node]) {
        extent.arguments.insert(port);
      }
    }
  }
  return extent;
}

void add_annotations(const Graph& graph, Extent& extent) {
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (node.role != Role::annotation || node.op.operands.empty()) {
      continue;
    }
    const Port subject = graph.ports.at(node.op.operands.front().name);
    const auto is_at_hand = [&](NodeId operand) {
      return operand == subject.node
               ? extent.is_inside[operand] || extent.arguments.contains(subject)
               : graph.nodes[operand].role == Role::support && graph.nodes[operand].operands.empty();
    };
    if (std::ranges::all_of(node.operands, is_at_hand)) {
      extent.is_inside[id] = true;
      for (const NodeId operand : node.operands) {
        extent.is_inside[operand] = extent.is_inside[operand] || operand != subject.node;
      }
    }
  }
}

Operation numbered_copy(const Graph& graph, NodeId id) {
  Operation op = graph.nodes[id].op;
  edit_all(op, [&](Operation& inner) { inner.location = numbered_location(id); });
  return op;
}

// The top-level operations that `function` needs, transitively. An initializer has no name, so it is kept if
// it refers to a needed global.
std::vector<Operation> symbols_needed_by(const Operation& function, const Operation& module) {
  const std::vector<Operation>& all = body_of(module);
  std::multimap<std::string, std::size_t> providers;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string name = attribute(all[i], "sym_name");
    for (const std::string& symbol : name.empty() ? symbols_in(all[i]) : std::set{name}) {
      providers.emplace(symbol, i);
    }
  }
  providers.erase(attribute(function, "sym_name"));
  std::set<std::string> wanted = symbols_in(function);
  wanted.merge(symbols_in({.attributes = module.attributes}));
  std::set<std::size_t> needed;
  while (!wanted.empty()) {
    const auto [first, last] = providers.equal_range(wanted.extract(wanted.begin()).value());
    for (auto provider = first; provider != last; ++provider) {
      if (needed.insert(provider->second).second) {
        wanted.merge(symbols_in(all[provider->second]));
      }
    }
  }
  std::vector<Operation> kept(needed.size());
  std::ranges::transform(needed, kept.begin(), [&](std::size_t index) { return all[index]; });
  return kept;
}

} // namespace

Cut cut(const Operation& module, const Graph& graph, const Piece& piece, const Nodes& fed) {
  Extent extent = extent_of(graph, piece, fed);
  add_annotations(graph, extent);
  Cut made{.module = {.name = module.name, .properties = module.properties, .attributes = module.attributes},
           .arguments = {extent.arguments.begin(), extent.arguments.end()}};
  Block block;
  for (const Port port : made.arguments) {
    block.arguments.push_back(graph.value_at(port));
  }
  std::vector<Value> results;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (!extent.is_inside[id]) {
      continue;
    }
    Operation& op = block.operations.emplace_back(numbered_copy(graph, id));
    for (std::size_t i = 0; i < op.results.size(); ++i) {
      op.results[i].name += extent.arguments.contains({id, i}) ? "$own" : "";
      if (std::ranges::binary_search(piece.results, id) && has(graph.nodes[id].outputs, i)) {
        results.push_back(op.results[i]);
        made.results.push_back({id, i});
      }
    }
  }
  Operation function = function_like(graph.function, std::move(block), std::move(results));
  std::vector<Operation> body = symbols_needed_by(function, module);
  body.push_back(std::move(function));
  made.module.regions = {{Block{.operations = std::move(body)}}};
  return made;
}

Operation numbered(const Operation& module, const Graph& graph) {
  Operation whole = module;
  for (Operation& function : whole.regions.front().front().operations) {
    if (!is_function(function) || function.properties != graph.function.properties) {
      continue;
    }
    Block block{function.regions.front().front().label};
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
      if (graph.nodes[id].role == Role::argument) {
        block.arguments.push_back(graph.value_at({id, 0}));
      } else {
        block.operations.push_back(numbered_copy(graph, id));
      }
    }
    block.operations.push_back({.name = body_of(function).back().name, .operands = graph.returned});
    function.regions = {{std::move(block)}};
  }
  return whole;
}

Nodes weights_of(const Graph& graph, const Piece& piece) {
  const Extent extent = extent_of(graph, piece, {});
  Nodes weights;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (extent.is_inside[id] && node.role == Role::support && node.operands.empty() &&
        node.outputs.size() == 1 && !contains(node.op.name, "empty") &&
        passable_type(node.op.results.front().type).value_or(TensorType()).element.is_float()) {
      weights.push_back(id);
    }
  }
  return weights;
}

void widen(Operation& module, std::string_view narrow, std::string_view wide) {
  edit_values(module, [&](Value& value) { value.type = replace_all(value.type, narrow, wide); });
  edit_all(module, [&](Operation& op) {
    if (is_function(op) || op.name.ends_with(".constant")) {
      const std::size_t name = std::min(op.properties.find("sym_name"), op.properties.size());
      op.properties.replace(0, name, replace_all(op.properties.substr(0, name), narrow, wide));
    }
  });
}

} // namespace paceline::ir
