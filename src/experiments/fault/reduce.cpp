#include "experiments/fault/reduce.hpp"

#include <numeric>
#include <span>

namespace paceline {
namespace {

using ir::NodeId;
using ir::Nodes;
using ir::Piece;

Nodes difference(const Nodes& all, std::span<const NodeId> gone) {
  Nodes left;
  std::ranges::set_difference(all, gone, std::back_inserter(left));
  return left;
}

std::vector<bool> marked(const Flow& flow, const Nodes& nodes) {
  std::vector<bool> marks(flow.size());
  std::ranges::for_each(nodes, [&](NodeId id) { marks[id] = true; });
  return marks;
}

// `nodes` and the constants that they are made from.
Nodes with_constants(const Flow& flow, const Nodes& nodes) {
  std::vector<bool> is_in = marked(flow, nodes);
  Nodes all;
  for (NodeId id = flow.size(); id-- > 0;) {
    if (is_in[id]) {
      all.push_back(id);
      for (const NodeId input : flow[id].inputs) {
        is_in[input] = is_in[input] || flow[input].is_constant;
      }
    }
  }
  return {all.rbegin(), all.rend()};
}

} // namespace

Nodes with_ancestors(const Flow& flow, const Nodes& nodes) {
  std::vector<bool> is_in = marked(flow, nodes);
  Nodes all;
  for (NodeId id = flow.size(); id-- > 0;) {
    if (is_in[id] && flow[id].is_operation) {
      all.push_back(id);
      std::ranges::for_each(flow[id].inputs, [&](NodeId input) { is_in[input] = true; });
    }
  }
  return {all.rbegin(), all.rend()};
}

Piece piece_with(const Flow& flow, const Nodes& operations, const Nodes& results) {
  const std::vector<bool> is_wanted = marked(flow, operations);
  const std::vector<bool> is_result = marked(flow, results);
  std::vector<bool> is_read(flow.size());
  Piece piece;
  for (NodeId id = flow.size(); id-- > 0;) {
    const FlowNode& node = flow[id];
    const bool is_returned = is_wanted[id] && node.can_return && (is_result[id] || !is_read[id]);
    const bool is_needed = is_read[id] && (is_wanted[id] || !node.can_feed);
    if (!node.is_operation || (!is_returned && !is_needed)) {
      continue;
    }
    piece.operations.push_back(id);
    if (is_returned) {
      piece.results.push_back(id);
    }
    std::ranges::for_each(node.inputs, [&](NodeId input) { is_read[input] = true; });
  }
  std::ranges::reverse(piece.operations);
  std::ranges::reverse(piece.results);
  return piece;
}

void Reducer::try_now(const std::vector<Piece>& pieces) {
  const std::vector<bool> answers = m_tester.show_fault(pieces);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    m_answers[pieces[i]] = answers[i];
  }
}

bool Reducer::shows(const Piece& piece) {
  if (!m_answers.contains(piece) && !piece.operations.empty() && !m_tester.is_out_of_time()) {
    try_now({piece});
  }
  return m_answers.contains(piece) && m_answers.at(piece);
}

// An untried piece is queued and its answer is guessed. Consecutive answers tend to agree, so the guess is
// the last one.
bool Reducer::ask(const Piece& piece) {
  if (const auto known = m_answers.find(piece); known != m_answers.end()) {
    m_last_answer = known->second;
    return m_last_answer;
  }
  // Looking further ahead would mostly waste compiles.
  const std::size_t most_guesses = std::min<std::size_t>(m_tester.jobs, 2);
  if (piece.operations.empty() || m_guessed.size() >= most_guesses || m_tester.is_out_of_time()) {
    return false;
  }
  if (!has(m_guessed, piece)) {
    m_guessed.push_back(piece);
  }
  return m_last_answer;
}

// Speculates, to use several jobs: runs `search` with guessed answers, tries the guessed pieces in parallel,
// and repeats. The final pass uses no guess, so its result is the same for any number of jobs.
template <typename Search>
auto Reducer::looking_ahead(const Search& search) {
  for (;;) {
    m_guessed.clear();
    auto found = search();
    if (m_guessed.empty()) {
      return found;
    }
    try_now(m_guessed);
  }
}

NodeId Reducer::first_wrong_value(NodeId last) {
  Nodes right;
  for (;;) {
    Nodes open = difference(with_ancestors(m_flow, {last}), with_ancestors(m_flow, right));
    std::erase_if(open, [&](NodeId id) { return id == last || !m_flow[id].can_return; });
    if (open.empty() || m_tester.is_out_of_time()) {
      return last;
    }
    const NodeId middle = open[(open.size() - 1) / 2];
    if (shows(piece_with(m_flow, with_ancestors(m_flow, {middle})))) {
      last = middle;
    } else {
      right.push_back(middle);
    }
  }
}

Piece Reducer::shortest_prefix(const Piece& whole) {
  Piece shortest = whole;
  for (std::size_t passes = 0, fails = whole.operations.size(); fails - passes > 1;) {
    const std::size_t size = (passes + fails) / 2;
    const auto start = std::span(whole.operations).first(size);
    if (Piece prefix = piece_with(m_flow, {start.begin(), start.end()}, whole.results); shows(prefix)) {
      shortest = std::move(prefix);
      fails = size;
    } else {
      passes = size;
    }
  }
  return shortest;
}

std::optional<Piece> Reducer::grow(NodeId suspect, std::size_t most) {
  Nodes before = with_ancestors(m_flow, {suspect});
  std::erase_if(before, [&](NodeId id) { return id != suspect && m_flow[id].is_constant; });
  const auto window_of = [&](std::span<const NodeId> nodes) {
    return piece_with(m_flow, with_constants(m_flow, {nodes.begin(), nodes.end()}));
  };
  const auto last = [&](std::size_t count) { return window_of(std::span(before).last(count)); };
  // What fuses with an operation is next to it in the graph, but may be far from it in the text.
  Nodes neighbours = m_flow[suspect].inputs;
  neighbours.push_back(suspect);
  m_last_answer = true;
  for (const Piece& small : {window_of({&suspect, 1}), window_of(neighbours)}) {
    if (ask(small)) {
      return small;
    }
  }
  const std::size_t largest = std::min(most, before.size());
  for (std::size_t passes = 2; passes < largest; passes *= 2) {
    std::size_t fails = std::min(2 * passes, largest);
    if (!ask(last(fails))) {
      continue;
    }
    while (fails - passes > 4) { // pruning does the rest as cheaply
      const std::size_t size = (passes + fails) / 2;
      (ask(last(size)) ? fails : passes) = size;
    }
    return last(fails);
  }
  return std::nullopt;
}

std::optional<Piece> Reducer::window_at(NodeId suspect, std::size_t most) {
  return looking_ahead([&] { return grow(suspect, most); });
}

// Tries to remove each group of `chunk` consecutive operations, starting from the end.
bool Reducer::take_out(Piece& piece, std::size_t chunk) {
  const Nodes before = piece.operations;
  for (std::size_t end = before.size(); end > 0 && m_guessed.size() < 2; end -= std::min(end, chunk)) {
    if (m_tester.is_out_of_time()) {
      break;
    }
    const auto run = std::span(before).first(end).last(std::min(end, chunk));
    Piece smaller = piece_with(m_flow, difference(piece.operations, run), piece.results);
    if (smaller.operations.size() < piece.operations.size() && ask(smaller)) {
      piece = std::move(smaller);
    }
  }
  return piece.operations != before;
}

Piece Reducer::prune(Piece piece) {
  constexpr std::size_t k_one_by_one = 10;
  m_last_answer = true;
  for (std::size_t chunk = piece.operations.size() / 2; chunk > 1 && piece.operations.size() > k_one_by_one;
       chunk /= 2) {
    take_out(piece, chunk);
  }
  while (take_out(piece, 1)) {
  }
  return piece;
}

Piece Reducer::pruned(const Piece& piece) {
  const Piece left = looking_ahead([&] { return prune(piece); });
  return m_tester.is_out_of_time() ? smallest_within(piece).value_or(left) : left;
}

std::optional<Piece> Reducer::smallest_within(const Piece& whole) const {
  std::optional<Piece> found;
  for (const auto& [piece, shows_fault] : m_answers) {
    if (shows_fault && std::ranges::includes(whole.operations, piece.operations) &&
        (!found || piece.operations.size() < found->operations.size())) {
      found = piece;
    }
  }
  return found;
}

std::optional<Piece> Reducer::smallest() const {
  Piece all{Nodes(m_flow.size())};
  std::iota(all.operations.begin(), all.operations.end(), 0);
  return smallest_within(all);
}

Turn find_turn(std::size_t steps, const std::function<std::optional<bool>(std::size_t)>& is_bad) {
  constexpr std::size_t k_most_unjudged = 10;
  Turn turn{0, steps};
  std::vector<std::size_t> open(steps);
  std::iota(open.begin(), open.end(), 0);
  for (std::size_t unjudged = 0; !open.empty() && unjudged < k_most_unjudged;) {
    const std::size_t middle = open[(open.size() - 1) / 2];
    if (const std::optional<bool> answer = is_bad(middle); !answer) {
      ++unjudged;
    } else if (*answer) {
      turn.latest = middle;
    } else {
      turn.earliest = middle + 1;
    }
    std::erase_if(
      open, [&](std::size_t step) { return step == middle || step < turn.earliest || step >= turn.latest; });
  }
  return turn;
}

} // namespace paceline
