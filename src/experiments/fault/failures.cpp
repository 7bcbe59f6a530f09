#include "experiments/fault/locate.hpp"
#include "mlir/location.hpp"

namespace paceline {
namespace {

std::optional<ir::NodeId> operation_on_line(const Inquest& inquest, std::optional<std::uint64_t> line) {
  const ir::Graph& graph = inquest.bad.graph;
  for (const ir::NodeId id : line ? graph.operations() : ir::Nodes()) {
    bool is_there = false;
    ir::walk(graph.nodes[id].op, [&](const ir::Operation& op) {
      is_there = is_there || ir::line_in(op.location, k_source_name) == line;
    });
    if (is_there) {
      return id;
    }
  }
  return std::nullopt;
}

// Without a good side, the values before the failing operation are computed by the bad side.
void learn_inputs_of(Inquest& inquest, const ir::Piece& prefix) {
  Specimen& bad = inquest.bad;
  ir::Nodes before;
  std::ranges::set_intersection(prefix.operations, bad.watched(), std::back_inserter(before));
  std::erase(before, prefix.operations.back());
  bad.values.add(bad.observe(before, inquest.bench).value_or(KnownValues()));
}

} // namespace

Result<Located> locate_failure(Inquest& inquest, std::optional<std::uint64_t> line) {
  constexpr std::size_t k_near_the_line = 16;
  const Symptom& symptom = inquest.symptom;
  Flow flow = inquest.bad.flow_for(symptom.kind);
  Reducer reducer(flow, inquest.tester());
  const std::optional<ir::NodeId> blamed = operation_on_line(inquest, line);
  std::optional<ir::Piece> piece = blamed ? reducer.window_at(*blamed, k_near_the_line) : std::nullopt;
  if (!piece) {
    const ir::Piece whole = piece_with(flow, inquest.bad.graph.operations(), inquest.bad.graph.exits());
    const ir::Piece prefix = reducer.shortest_prefix(whole);
    if (!reducer.shows(prefix)) {
      return bad_input("the failure goes away once the operations of {} are cut out", inquest.bad.function);
    }
    if (symptom.kind == Symptom::Kind::run_failure && !inquest.good) {
      learn_inputs_of(inquest, prefix);
      flow = inquest.bad.flow_for(symptom.kind);
    }
    piece = reducer.window_at(prefix.operations.back()).value_or(prefix);
  }
  piece = reducer.pruned(*piece);
  // A failure that has nothing to do with the model shows even in an empty function.
  if (inquest.bench.look_for(symptom, inquest.bad.recipe, TRY(inquest.excerpt_of({}))) == Sign::shows) {
    return bad_input("a function without any operation fails in the same way");
  }
  constexpr std::size_t k_few = 16;
  const bool is_of_size = symptom.timeout || symptom.signature == "memory limit";
  if (is_of_size && piece->operations.size() > k_few && !inquest.bench.is_out_of_time()) {
    return bad_input("no small group of operations is at fault: it takes {} of them to reach the limit",
                     piece->operations.size());
  }
  return Located{FaultStatus::located, piece};
}

} // namespace paceline
