#include "mlir/graph.hpp"

#include "mlir/scan/declaration.hpp"

namespace paceline::ir {
namespace {

constexpr std::size_t k_most_nodes = 200'000;

void sort_uniquely(Nodes& nodes) {
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
}

bool only_reads(const Operation& op) {
  return contains(op.name, "global.load") || contains(op.name, "global_load") ||
         op.name == "torch.copy.to_vtensor";
}

bool is_mutable(std::string_view type) {
  return type.starts_with("!torch.tensor") || type.starts_with("memref<") || type.starts_with("!util.list");
}

Role role_of(const Operation& op, bool is_constant) {
  if (op.name == "torch.bind_symbolic_shape") {
    return Role::annotation;
  }
  const std::string kind = to_lower(kind_of(op));
  const bool is_literal = op.operands.empty() && (contains(kind, "const") || contains(kind, "literal"));
  const bool is_cast = kind.starts_with("torch_c.") || kind == "tensor.cast";
  const bool is_blank = contains(kind, "empty") || (kind == "linalg.fill" && is_constant);
  const bool is_scalar =
    !op.results.empty() && op.regions.empty() && !kind.ends_with(".call") && !kind.starts_with("onnx.") &&
    std::ranges::none_of(op.results, [](const Value& result) { return contains(result.type, "tensor<"); });
  return is_literal || is_cast || is_blank || is_scalar || only_reads(op) ? Role::support : Role::operation;
}

class GraphBuilder {
public:
  explicit GraphBuilder(const Operation& module) {
    for (const Operation& op : body_of(module)) {
      const std::string name = attribute(op, "sym_name");
      if (is_function(op)) {
        m_functions[name] = &op;
      } else if (contains(op.properties + op.attributes, "is_mutable")) {
        m_mutable_globals.insert(name);
      }
    }
  }

  Result<Graph> build(const Operation& function) {
    m_graph.function = function;
    m_graph.function.regions.clear();
    const std::vector<Value>& arguments = function.regions.front().front().arguments;
    for (const Value& argument : arguments) {
      add_node({.op = {.results = {argument}}, .role = Role::argument});
    }
    m_graph.returned = TRY(add_body(function, arguments));
    for (const Value& value : m_graph.returned) {
      TRY(read(value.name));
    }
    for (Node& node : m_graph.nodes) {
      choose_outputs(node);
    }
    return std::move(m_graph);
  }

private:
  // Adds the function's operations to the graph, and returns the values of its terminator.
  Result<std::vector<Value>> add_body(const Operation& function, const std::vector<Value>& arguments) {
    const Block& block = function.regions.front().front();
    std::map<std::string, std::string> renamed;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      renamed[block.arguments[i].name] = arguments[i].name;
    }
    const std::string prefix = fmt::format("%f{}.", m_bodies++);
    const auto rename = [&](Value& value) {
      const auto known = renamed.find(value.name);
      value.name = known != renamed.end() ? known->second : prefix + value.name.substr(!value.name.empty());
    };
    m_callers.push_back(&function);
    for (std::size_t i = 0; i + 1 < block.operations.size(); ++i) {
      Operation op = block.operations[i];
      edit_values(op, rename);
      const Operation* const callee = callee_to_inline(op);
      if (callee == nullptr) {
        TRY(add_operation(std::move(op)));
        continue;
      }
      const std::vector<Value> results = TRY(add_body(*callee, op.operands));
      for (std::size_t j = 0; j < results.size(); ++j) {
        renamed[block.operations[i].results[j].name] = results[j].name;
      }
    }
    m_callers.pop_back();
    std::vector<Value> returned = block.operations.back().operands;
    std::ranges::for_each(returned, rename);
    return returned;
  }

  // The callee, if the compiler would inline this call too, or else null.
  const Operation* callee_to_inline(const Operation& call) const {
    constexpr std::size_t k_deepest = 50;
    if ((call.name != "func.call" && call.name != "util.call") || m_callers.size() > k_deepest ||
        m_bodies > k_most_nodes) {
      return nullptr;
    }
    const std::set<std::string> symbols = symbols_in(call);
    const auto found = symbols.size() == 1 ? m_functions.find(*symbols.begin()) : m_functions.end();
    if (found == m_functions.end() || body_of(*found->second).empty()) {
      return nullptr;
    }
    const Operation& callee = *found->second;
    const Region& region = callee.regions.front();
    const bool fits = region.size() == 1 && region.front().arguments.size() == call.operands.size() &&
                      body_of(callee).back().operands.size() == call.results.size();
    const bool stays = has(m_callers, &callee) || contains(callee.properties + callee.attributes, "inline");
    return fits && !stays ? &callee : nullptr;
  }

  Result<NodeId> read(const std::string& name) {
    const auto port = m_graph.ports.find(name);
    if (port == m_graph.ports.end()) {
      return bad_input("it reads a value before that is defined");
    }
    m_read.insert(name);
    return port->second.node;
  }

  // Globals and arguments that can be changed in place.
  Strings state_touched_by(const Operation& op) const {
    Strings state;
    for (const std::string& symbol : symbols_in(op)) {
      if (m_mutable_globals.contains(symbol)) {
        state.push_back(symbol);
      }
    }
    for (const Value& operand : op.operands) {
      if (is_mutable(operand.type)) {
        state.push_back(operand.name);
      }
    }
    return state;
  }

  Result<> add_operation(Operation op) {
    if (m_graph.nodes.size() == k_most_nodes) {
      return bad_input("it has more than {} operations", k_most_nodes);
    }
    Node node;
    for (const std::string& name : values_read_by(op)) {
      node.operands.push_back(TRY(read(name)));
    }
    const Strings touched = state_touched_by(op);
    for (const std::string& state : touched) {
      if (const auto writer = m_last_writers.find(state); writer != m_last_writers.end()) {
        node.operands.push_back(writer->second);
      }
    }
    sort_uniquely(node.operands);
    node.is_constant = touched.empty() && std::ranges::all_of(node.operands, [&](NodeId operand) {
                         return m_graph.nodes[operand].is_constant;
                       });
    node.role = role_of(op, node.is_constant);
    for (const std::string& state : node.role == Role::operation ? touched : Strings()) {
      m_last_writers[state] = m_graph.nodes.size();
    }
    for (const NodeId operand : node.operands) {
      const Node& source = m_graph.nodes[operand];
      append(node.inputs, source.role == Role::support ? source.inputs : Nodes{operand});
    }
    sort_uniquely(node.inputs);
    node.op = std::move(op);
    add_node(std::move(node));
    return {};
  }

  void add_node(Node node) {
    for (std::size_t i = 0; i < node.op.results.size(); ++i) {
      m_graph.ports[node.op.results[i].name] = {m_graph.nodes.size(), i};
    }
    m_graph.nodes.push_back(std::move(node));
  }

  void choose_outputs(Node& node) const {
    const std::vector<Value>& results = node.op.results;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!m_read.contains(results[i].name) && results.size() > 1) {
        continue;
      }
      if (!passable_type(results[i].type)) {
        node.outputs.clear();
        return;
      }
      node.outputs.push_back(i);
    }
  }

  std::map<std::string, const Operation*> m_functions;
  std::set<std::string> m_mutable_globals;
  Graph m_graph;
  std::set<std::string> m_read;
  std::map<std::string, NodeId> m_last_writers;
  std::vector<const Operation*> m_callers;
  std::size_t m_bodies = 0;
};

} // namespace

Nodes Graph::operations() const {
  Nodes found;
  for (NodeId id = 0; id < nodes.size(); ++id) {
    if (nodes[id].role == Role::operation) {
      found.push_back(id);
    }
  }
  return found;
}

Nodes Graph::sources_of(const Value& value) const {
  const NodeId id = ports.at(value.name).node;
  Nodes sources = nodes[id].role == Role::support ? nodes[id].inputs : Nodes{id};
  std::erase_if(sources, [&](NodeId source) { return nodes[source].role != Role::operation; });
  return sources;
}

Nodes Graph::exits() const {
  Nodes found;
  for (const Value& value : returned) {
    append(found, sources_of(value));
  }
  for (const NodeId id : operations()) {
    for (const Value& stored : nodes[id].op.results.empty() ? nodes[id].op.operands : std::vector<Value>()) {
      append(found, sources_of(stored));
    }
  }
  sort_uniquely(found);
  return found;
}

Result<Graph> graph_of(const Operation& module, std::string_view function) {
  const Operation* const found = find_symbol(module, function);
  if (found == nullptr || !is_function(*found) || body_of(*found).empty()) {
    return bad_input("{} is not a func.func or a util.func with a body at the top of its module", function);
  }
  if (found->regions.front().size() > 1) {
    return bad_input("{} branches between blocks, and such a function cannot be cut", function);
  }
  return GraphBuilder(module).build(*found);
}

Strings public_functions(const Operation& module) {
  Strings names;
  for (const Operation& op : body_of(module)) {
    if (is_function(op) && !body_of(op).empty() && attribute(op, "sym_visibility") != "private") {
      names.push_back(attribute(op, "sym_name"));
    }
  }
  return names;
}

std::string kind_of(const Operation& op) {
  return op.name == "torch.operator" ? attribute(op, "name") : op.name;
}

std::optional<TensorType> passable_type(std::string_view type) {
  const bool is_plain = type.starts_with("tensor<") && !contains(type, ",") && !contains(type, "index");
  if (!is_plain && !type.starts_with("!torch.vtensor<")) {
    return std::nullopt;
  }
  const std::vector<Argument> parsed = parse_arguments(fmt::format("({})", type));
  return parsed.size() == 1 && parsed.front().has_type() ? std::optional(parsed.front().type) : std::nullopt;
}

} // namespace paceline::ir
