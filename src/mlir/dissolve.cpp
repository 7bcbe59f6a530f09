#include "mlir/dissolve.hpp"

#include "mlir/graph.hpp"

namespace paceline::ir {
namespace {

// Maps each kernel argument to its current tensor value, which every store replaces.
using Bindings = std::map<std::string, Value>;

std::string slice_properties(const Operation& access, std::string_view segments) {
  std::string properties = fmt::format("operandSegmentSizes = array<i32: {}, 0, 0, 0>", segments);
  for (const char* name : {"static_offsets", "static_sizes", "static_strides"}) {
    properties += fmt::format(", {} = {}", name, attribute(access, name));
  }
  return properties;
}

Operation on_plain_tensors(Operation op, Bindings& bindings) {
  if (op.operands.empty() || !bindings.contains(op.operands.back().name)) {
    return op;
  }
  Value& held = bindings.at(op.operands.back().name);
  if (op.name.ends_with(".load")) {
    return {.name = "tensor.extract_slice",
            .results = op.results,
            .operands = {held},
            .properties = slice_properties(op, "1")};
  }
  const Value before = held;
  held.name = op.operands.front().name + "$in" + op.operands.back().name.substr(1);
  return {.name = "tensor.insert_slice",
          .results = {held},
          .operands = {op.operands.front(), before},
          .properties = slice_properties(op, "1, 1")};
}

// Inlines one dispatch. The kernel's arguments are the call's operands, followed by its untied results.
std::optional<std::vector<Operation>> written_out(const Operation& call, Operation kernel,
                                                  std::size_t number) {
  const auto is_static = [](const Value& value) {
    return passable_type(value.type) && !contains(value.type, "?");
  };
  if (!std::ranges::all_of(call.operands, is_static) || !std::ranges::all_of(call.results, is_static)) {
    return std::nullopt;
  }
  edit_values(kernel, [&](Value& value) { value.name += fmt::format("$k{}", number); });
  const Block& body = kernel.regions.front().front();
  std::vector<Value> tensors = call.operands;
  std::vector<std::size_t> places; // the argument index of each result
  std::vector<Operation> operations;
  const std::string tied = attribute(call, "tied_operands");
  const std::vector<std::string_view> ties = split_words(tied, "[], :index");
  for (const Value& result : call.results) {
    const auto tie =
      places.size() < ties.size() ? parse_number<std::size_t>(ties[places.size()]) : std::nullopt;
    places.push_back(tie.value_or(tensors.size()));
    if (!tie) {
      tensors.push_back({result.name + "$empty", result.type});
      operations.push_back({.name = "tensor.empty", .results = {tensors.back()}});
    }
  }
  if (tensors.size() != body.arguments.size() ||
      std::ranges::any_of(places, [&](std::size_t place) { return place >= tensors.size(); })) {
    return std::nullopt;
  }
  Bindings bindings;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    bindings[body.arguments[i].name] = tensors[i];
  }
  for (std::size_t i = 0; i + 1 < body.operations.size(); ++i) {
    operations.push_back(on_plain_tensors(body.operations[i], bindings));
  }
  for (std::size_t i = 0; i < places.size(); ++i) {
    operations.push_back({.name = "tensor.cast",
                          .results = {call.results[i]},
                          .operands = {bindings.at(body.arguments[places[i]].name)}});
  }
  return operations;
}

} // namespace

Operation with_kernels_dissolved(Operation module) {
  std::map<std::string, Operation> kernels;
  walk(module, [&](const Operation& op) {
    if (op.name == "func.func" && !body_of(op).empty()) {
      kernels[attribute(op, "sym_name")] = op;
    }
  });
  std::size_t calls = 0;
  edit_all(module, [&](Operation& function) {
    if (!is_function(function) || body_of(function).empty()) {
      return;
    }
    std::vector<Operation>& body = function.regions.front().front().operations;
    for (const Operation& op : std::exchange(body, {})) {
      std::optional<std::vector<Operation>> plain;
      for (const std::string& symbol :
           op.name == "flow.dispatch" ? symbols_in(op) : std::set<std::string>()) {
        if (kernels.contains(symbol)) {
          plain = written_out(op, kernels.at(symbol), calls++);
        }
      }
      append(body, plain.value_or(std::vector{op}));
    }
  });
  return module;
}

} // namespace paceline::ir
