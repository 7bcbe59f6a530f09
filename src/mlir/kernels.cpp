#include "mlir/kernels.hpp"

#include "mlir/location.hpp"

namespace paceline::ir {
namespace {

using NodesByKernel = std::map<std::string, std::set<NodeId>>;

// False for setup operations, whose locations are those of the kernel's inputs or of their first user.
bool computes(const Operation& op) {
  const bool is_setup = op.name == "linalg.fill" || op.name == "linalg.yield" || op.name == "linalg.index" ||
                        op.name == "arith.constant" || op.name == "tensor.empty" || op.name == "func.func";
  return !is_setup && (!contains(op.name, ".dispatch.") || op.name.ends_with(".store")) &&
         !contains(op.name, "encoding");
}

void add_nodes(const Operation& op, std::set<NodeId>& nodes) {
  if (computes(op)) {
    add_numbers_in(op.location, nodes);
  }
  for (const Operation& inner : op.name == "linalg.fill" ? std::vector<Operation>() : body_of(op)) {
    add_nodes(inner, nodes);
  }
}

NodesByKernel kernel_bodies(const Operation& module) {
  NodesByKernel bodies;
  for (const Operation& executable : body_of(module)) {
    if (executable.name != "flow.executable") {
      continue;
    }
    walk(executable, [&](const Operation& op) {
      if (is_function(op)) {
        add_nodes(op, bodies[attribute(op, "sym_name")]);
      }
    });
  }
  return bodies;
}

Dispatch dispatch_of(const Operation& call, const NodesByKernel& bodies) {
  Dispatch dispatch;
  for (const std::string& symbol : symbols_in(call)) {
    if (const auto body = bodies.find(symbol); body != bodies.end()) {
      dispatch = {symbol, body->second};
    }
  }
  add_numbers_in(call.location, dispatch.nodes);
  return dispatch;
}

// Removes the ABI's fences and exports, which the compiler will add again. Returns the function's results.
std::vector<Value> strip_abi(Block& block) {
  std::vector<Operation> kept;
  for (const Value& argument : block.arguments) {
    if (argument.type == "!hal.fence") {
      kept.push_back({.name = "util.null", .results = {argument}});
    }
  }
  std::erase_if(block.arguments, [](const Value& argument) { return argument.type == "!hal.fence"; });
  std::map<std::string, Value> behind;
  std::vector<Value> returned;
  for (Operation& op : block.operations) {
    for (Value& operand : op.operands) {
      operand = behind.contains(operand.name) ? behind.at(operand.name) : operand;
    }
    if (op.name == "hal.tensor.barrier" || op.name == "hal.tensor.export") {
      for (std::size_t i = 0; i < std::min(op.results.size(), op.operands.size()); ++i) {
        behind[op.results[i].name] = op.operands[i];
      }
    } else if (&op == &block.operations.back()) {
      returned = op.operands;
    } else if (!op.name.starts_with("hal.fence.")) {
      kept.push_back(std::move(op));
    }
  }
  block.operations = std::move(kept);
  return returned;
}

} // namespace

std::vector<Dispatch> dispatches_in(const Operation& module) {
  const NodesByKernel bodies = kernel_bodies(module);
  std::vector<Dispatch> dispatches;
  walk(module, [&](const Operation& op) {
    if (op.name == "flow.dispatch") {
      dispatches.push_back(dispatch_of(op, bodies));
    }
  });
  return dispatches;
}

Result<Tapped> tapped(const Operation& module, const std::string& function) {
  // A function imported from PyTorch or ONNX has its body in NAME$async.
  const Operation* const twin = find_symbol(module, function + "$async");
  const Operation* const entry = twin != nullptr ? twin : find_symbol(module, function);
  if (entry == nullptr || body_of(*entry).empty() || entry->regions.front().size() > 1) {
    return bad_input("{} is missing, or branches between blocks", function);
  }
  Block block = entry->regions.front().front();
  std::vector<Value> results = strip_abi(block);
  Tapped made{.module = module, .function = attribute(*entry, "sym_name"), .result_count = results.size()};
  const NodesByKernel bodies = kernel_bodies(module);
  for (const Operation& op : block.operations) {
    for (const Value& result : op.results) {
      if (op.name == "flow.dispatch" && passable_type(result.type)) {
        results.push_back(result);
        made.taps.push_back(dispatch_of(op, bodies));
      }
    }
  }
  std::vector<Operation>& body = made.module.regions.front().front().operations;
  std::erase_if(body, [&](const Operation& op) {
    const std::string name = attribute(op, "sym_name");
    return name == function || name == made.function || attribute(op, "type") == "!hal.device";
  });
  body.push_back(function_like(*entry, std::move(block), std::move(results)));
  edit_all(made.module, [](Operation& op) { erase_attributes(op, "stream.affinity"); });
  return made;
}

} // namespace paceline::ir
