#pragma once

// The decisions of a search for the fewest operations that show a fault, apart from how pieces are built and
// run.

#include "mlir/cut.hpp"

namespace paceline {

// What the search knows of one node of a graph.
struct FlowNode {
  ir::Nodes inputs;
  bool is_operation = false;
  bool is_constant = false; // at first kept with its users, so that it is folded as in the model
  bool can_feed = true;     // an argument can stand in for it
  bool can_return = true;   // a piece that ends in it can be judged
};

using Flow = std::vector<FlowNode>;

// The operations among `nodes`, and all the operations that they depend on.
ir::Nodes with_ancestors(const Flow& flow, const ir::Nodes& nodes);

// A piece of `operations`, and of those whose values cannot be passed in as arguments. The piece returns
// `results`, and every value that it does not use itself.
ir::Piece piece_with(const Flow& flow, const ir::Nodes& operations, const ir::Nodes& results = {});

struct PieceTester {
  std::function<std::vector<bool>(const std::vector<ir::Piece>&)> show_fault; // tries them all at once
  std::function<bool()> is_out_of_time;
  std::size_t jobs = 1;
};

// No piece is tried twice. Once time is out, no further piece counts as showing the fault.
class Reducer {
public:
  Reducer(const Flow& flow, PieceTester tester) : m_flow(flow), m_tester(std::move(tester)) {}

  bool shows(const ir::Piece& piece);

  // Given that `last` is wrong when computed from the model's inputs, finds a wrong value whose inputs are
  // right.
  ir::NodeId first_wrong_value(ir::NodeId last);
  // The shortest prefix of `whole` that shows the fault.
  ir::Piece shortest_prefix(const ir::Piece& whole);
  // `suspect` with enough of the operations before it to show the fault, but at most `most` in all.
  std::optional<ir::Piece> window_at(ir::NodeId suspect, std::size_t most = SIZE_MAX);
  // Takes out operations until no single one can go.
  ir::Piece pruned(const ir::Piece& piece);

  // The smallest piece that has shown the fault so far.
  std::optional<ir::Piece> smallest() const;

private:
  std::optional<ir::Piece> grow(ir::NodeId suspect, std::size_t most);
  std::optional<ir::Piece> smallest_within(const ir::Piece& whole) const;
  ir::Piece prune(ir::Piece piece);
  bool take_out(ir::Piece& piece, std::size_t chunk);
  bool ask(const ir::Piece& piece);
  void try_now(const std::vector<ir::Piece>& pieces);
  template <typename Search>
  auto looking_ahead(const Search& search);

  const Flow& m_flow;
  PieceTester m_tester;
  std::map<ir::Piece, bool> m_answers;
  std::vector<ir::Piece> m_guessed; // in this pass of looking_ahead()
  bool m_last_answer = false;
};

// In a sequence of steps, the first bad one. Some steps cannot be judged, so it is known only as a range.
struct Turn {
  std::size_t earliest = 0;
  std::size_t latest = 0; // the number of steps, if none was found to be bad

  bool is_exact() const { return earliest == latest; }
};

Turn find_turn(std::size_t steps, const std::function<std::optional<bool>(std::size_t)>& is_bad);

} // namespace paceline
