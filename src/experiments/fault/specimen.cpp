#include "experiments/fault/specimen.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "iree/flags/inspection_flags.hpp"
#include "stages/prepare/reprint.hpp"

namespace paceline {

namespace {

Result<std::shared_ptr<const Printed>> read_printed(TempFolder folder) {
  ir::Program program = TRY(ir::read_program(folder / k_module_name));
  return std::make_shared<const Printed>(Printed{std::move(folder), std::move(program)});
}

} // namespace

Result<std::shared_ptr<const Printed>> print_source(Workbench& bench, const Recipe& recipe,
                                                    const fs::path& file) {
  return read_printed(TRY(reprint(recipe.toolchain.compiler.value_or(Compiler()), file, Form::generic,
                                  bench.deadline(), bench.env())));
}

Result<std::shared_ptr<const Printed>> print_kernels(Workbench& bench, const Recipe& recipe,
                                                     const fs::path& file, const FlagList& more) {
  const FlagList flags =
    merge_flags(merge_flags(flags_to_stop_after("flow"), flags_for_generic_form()), more);
  CompilerOutput output = TRY(bench.run_compiler(bench.request_for(recipe, file, flags)));
  TRY(output.outcome);
  return read_printed(std::move(output.folder));
}

void KnownValues::add(const KnownValues& more) {
  at.insert(more.at.begin(), more.at.end());
  append(folders, more.folders);
}

bool Specimen::knows(ir::NodeId node) const {
  const std::vector<std::size_t>& outputs = graph.nodes[node].outputs;
  return !outputs.empty() &&
         std::ranges::all_of(outputs, [&](std::size_t index) { return values.at.contains({node, index}); });
}

double Specimen::epsilon_of(ir::NodeId node) const {
  const double finest = keeps_f64(recipe.flags.compile) ? 0 : std::numeric_limits<float>::epsilon();
  double coarsest = 0;
  for (const ir::Value& result : graph.nodes[node].op.results) {
    if (const auto type = ir::passable_type(result.type); type && type->element.is_float()) {
      coarsest = std::max({coarsest, finest, paceline::epsilon_of(type->element)});
    }
  }
  return coarsest;
}

double Specimen::epsilon_of(const ir::Nodes& nodes) const {
  double coarsest = 0;
  std::ranges::for_each(nodes, [&](ir::NodeId node) { coarsest = std::max(coarsest, epsilon_of(node)); });
  return coarsest;
}

Flow Specimen::flow_for(Symptom::Kind kind) const {
  using enum Symptom::Kind;
  Flow flow;
  flow.reserve(graph.nodes.size());
  for (const ir::Node& node : graph.nodes) {
    const bool can_pass = !node.outputs.empty();
    const bool is_known = knows(flow.size());
    const bool is_failure = kind == compile_failure || kind == run_failure;
    flow.push_back(
      {.inputs = node.inputs,
       .is_operation = node.role == ir::Role::operation,
       .is_constant = node.is_constant,
       .can_feed = kind == compile_failure ? can_pass : is_known,
       .can_return = kind == wrong_values ? is_known : can_pass || (is_failure && node.op.results.empty())});
  }
  return flow;
}

ir::Nodes Specimen::watched() const {
  // Large constants, such as transposed weights, are left out. Keeping them would double the size of a model.
  const auto is_weight = [&](const ir::Node& node) {
    constexpr std::uint64_t k_large = 1'000'000;
    const TensorType type = ir::passable_type(node.op.results.front().type).value_or(TensorType());
    return node.is_constant && type.is_static() && type.byte_count() > k_large;
  };
  ir::Nodes nodes = with_ancestors(flow_for(Symptom::Kind::compile_failure), graph.exits());
  std::erase_if(nodes,
                [&](ir::NodeId id) { return graph.nodes[id].outputs.empty() || is_weight(graph.nodes[id]); });
  return nodes;
}

ir::Piece Specimen::whole(const Flow& flow) const {
  ir::Nodes ends = graph.exits();
  std::ranges::copy_if(graph.operations(), std::back_inserter(ends),
                       [&](ir::NodeId id) { return graph.nodes[id].op.results.empty(); });
  return piece_with(flow, with_ancestors(flow, ends), graph.exits());
}

ir::Cut Specimen::cut(const ir::Piece& piece, const ir::Nodes& fed) const {
  return ir::cut(source->program.module, graph, piece, fed);
}

Result<Excerpt> Specimen::excerpt_of(const ir::Cut& made, Workbench& bench) const {
  Excerpt excerpt{.folder = TRY(bench.scratch()), .function = function, .result_count = made.results.size()};
  excerpt.file = *excerpt.folder / k_source_name;
  TRY(ir::write_program(excerpt.file, made.module, source->program));
  const auto known = [&](ir::Port port) {
    return values.at.contains(port) ? values.at.at(port) : Value{ValueForm::ignored};
  };
  std::ranges::transform(made.arguments, std::back_inserter(excerpt.inputs), known);
  std::ranges::transform(made.results, std::back_inserter(excerpt.expected), known);
  return excerpt;
}

Result<KnownValues> Specimen::observe(const ir::Nodes& nodes, Workbench& bench) const {
  if (nodes.empty()) {
    return KnownValues();
  }
  const ir::Cut made = cut({with_ancestors(flow_for(Symptom::Kind::compile_failure), nodes), nodes});
  const Returned returned = TRY(bench.compile_and_call(recipe, TRY(excerpt_of(made, bench))));
  KnownValues observed{.folders = {returned.folder}};
  for (std::size_t i = 0; i < made.results.size(); ++i) {
    observed.at[made.results[i]] = returned.values[i];
  }
  return observed;
}

Result<Specimen> specimen_of(Recipe recipe, std::shared_ptr<const Printed> source,
                             const std::string& function, const std::optional<std::vector<Value>>& inputs) {
  ir::Graph graph = TRY(ir::graph_of(source->program.module, function));
  Specimen specimen{std::move(recipe), std::move(source), function, std::move(graph)};
  if (!inputs) {
    return specimen;
  }
  if (std::ranges::count(specimen.graph.nodes, ir::Role::argument, &ir::Node::role) != std::ssize(*inputs)) {
    return bad_input("the compiler changes the arguments of {}, as it does with tuples", function);
  }
  for (std::size_t i = 0; i < inputs->size(); ++i) {
    specimen.values.at[{i, 0}] = (*inputs)[i];
  }
  return specimen;
}

} // namespace paceline
