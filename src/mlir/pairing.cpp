#include "mlir/pairing.hpp"

#include "mlir/align.hpp"

namespace paceline::ir {
namespace {

using Places = std::vector<std::optional<NodeId>>;

std::string result_types_of(const Operation& op) {
  std::string types;
  std::ranges::for_each(op.results, [&](const Value& result) { types += result.type; });
  return types;
}

// Matches operations by their order alone, so an operation that was modified is paired too.
Places places_by_order(const Graph& theirs, const Graph& ours) {
  const auto keys_of = [](const Graph& graph) {
    Strings keys;
    for (const NodeId id : graph.operations()) {
      keys.push_back(kind_of(graph.nodes[id].op) + result_types_of(graph.nodes[id].op));
    }
    return keys;
  };
  const Nodes our_nodes = ours.operations();
  const Nodes their_nodes = theirs.operations();
  const auto pairs = align(keys_of(ours), keys_of(theirs));
  Places places(ours.nodes.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (const std::optional<std::size_t> place = pairs[i];
        place && result_types_of(ours.nodes[our_nodes[i]].op) ==
                   result_types_of(theirs.nodes[their_nodes[*place]].op)) {
      places[our_nodes[i]] = their_nodes[*place];
    }
  }
  return places;
}

// A hash of a node's operation and operands. `marks` identifies each earlier node.
std::size_t fingerprint_of(const Graph& graph, NodeId id, const std::vector<std::size_t>& marks) {
  std::string text;
  walk(graph.nodes[id].op,
       [&](const Operation& op) { text += op.name + op.properties + op.attributes + result_types_of(op); });
  for (const std::string& name : values_read_by(graph.nodes[id].op)) {
    const Port port = graph.ports.at(name);
    text += fmt::format(" {}#{}", marks[port.node], port.index);
  }
  return std::hash<std::string>()(text);
}

} // namespace

Result<Places> places_in(const Graph& theirs, const Graph& ours) {
  std::vector<std::size_t> marks;
  std::map<std::size_t, Nodes> by_fingerprint;
  for (NodeId id = 0; id < theirs.nodes.size(); ++id) {
    const std::size_t fingerprint = fingerprint_of(theirs, id, marks);
    marks.push_back(theirs.nodes[id].role == Role::support ? fingerprint : id);
    if (theirs.nodes[id].role == Role::operation) {
      by_fingerprint[fingerprint].push_back(id);
    }
  }
  // A match by fingerprint (same operation, same operands) overrides the match by order.
  Places places = places_by_order(theirs, ours);
  marks.clear();
  for (NodeId id = 0; id < ours.nodes.size(); ++id) {
    const std::size_t fingerprint = fingerprint_of(ours, id, marks);
    std::optional<NodeId>& place = places[id];
    if (const auto same = by_fingerprint.find(fingerprint);
        same != by_fingerprint.end() && !(place && std::ranges::binary_search(same->second, *place))) {
      place = same->second.front();
    }
    marks.push_back(ours.nodes[id].role == Role::argument ? id : place.value_or(fingerprint));
  }
  if (2 * std::ranges::count_if(places, [](const auto& place) { return place.has_value(); }) <
      std::ssize(ours.operations())) {
    return bad_input("the two sources have too few operations in common");
  }
  return places;
}

} // namespace paceline::ir
