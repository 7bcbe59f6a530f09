#include "experiments/fault/layers.hpp"

#include "iree/flags/compiler_flags.hpp"
#include "mlir/align.hpp"
#include "mlir/location.hpp"
#include "stages/frontends/reference.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

// Pairs operations with the framework's layers. An importer keeps their order, but may add or drop some.
std::map<ir::NodeId, std::size_t> pair_with(const Strings& theirs, const ir::Graph& graph) {
  const ir::Nodes nodes = graph.operations();
  Strings ours(nodes.size());
  std::ranges::transform(nodes, ours.begin(), [&](ir::NodeId id) { return ir::kind_of(graph.nodes[id].op); });
  const auto places = ir::align(ours, theirs);
  std::map<ir::NodeId, std::size_t> pairs;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const auto place = places[i]; place && theirs[*place] == ours[i]) {
      pairs[nodes[i]] = *place;
    }
  }
  return pairs;
}

// Nothing unless the array in the file has the shape that the operation declares.
std::optional<Value> value_for(const fs::path& file, const TensorType& declared, bool keeps_wide_floats) {
  const Result<NpyArray> array = inspect_npy(file);
  if (!array || !shape_fits(array->type, declared)) {
    return std::nullopt;
  }
  Value value{ValueForm::npy_first, array->type, file.string()};
  if (value.type.element.name == "f64" && !keeps_wide_floats) {
    const Result<Tensor> wide = read_npy(file);
    value.type.element = element_type_named("f32").value_or(ElementType());
    if (!wide || !write_npy(file, with_floats_as(*wide, value.type.element))) {
      return std::nullopt;
    }
  }
  return value;
}

} // namespace

Result<KnownValues> values_from_runtime(const Inquest& inquest) {
  const PreparedCase& made = inquest.run.prepared;
  Workbench& bench = inquest.bench;
  const ir::Graph& graph = inquest.bad.graph;
  const auto folder = TRY(bench.scratch());
  const Call& call = inquest.complaint ? inquest.complaint->call.call : made.call;
  const Strings layers = TRY(compute_layers(made.model, call, folder->path(), bench.deadline(), bench.env()));
  KnownValues values{.folders = {folder}};
  for (const auto& [node, layer] : pair_with(layers, graph)) {
    for (const std::size_t index : graph.nodes[node].outputs) {
      const TensorType declared =
        ir::passable_type(graph.value_at({node, index}).type).value_or(TensorType());
      if (const auto value = value_for(*folder / layer_output_name(layer, index), declared,
                                       keeps_f64(inquest.bad.recipe.flags.compile))) {
        values.at[{node, index}] = *value;
      }
    }
  }
  return values;
}

std::vector<FaultyOperation> describe_operations(const Inquest& inquest, const ir::Nodes& nodes) {
  const PreparedCase& made = inquest.run.prepared;
  const ir::Graph& graph = inquest.bad.graph;
  const std::string own_file = fixed_source_name(made.source.file);
  std::vector<FaultyOperation> operations;
  operations.reserve(nodes.size());
  for (const ir::NodeId id : nodes) {
    const ir::Operation& op = graph.nodes[id].op;
    operations.push_back(
      {ir::kind_of(op), ir::layer_of(op.location, own_file), ir::line_in(op.location, own_file)});
  }
  return operations;
}

} // namespace paceline
