#include "experiments/fault/reduce.hpp"
#include "support.hpp"

namespace paceline {
namespace {

using ir::NodeId;
using ir::Nodes;
using ir::Piece;

// An argument, and then operations that each read the one before, and often an earlier one as well.
Flow residual_network(std::size_t operations, Random& random) {
  Flow flow(operations + 1, {.is_operation = true});
  flow.front().is_operation = false;
  for (NodeId id = 1; id < flow.size(); ++id) {
    if (id > 8 && random.coin()) {
      flow[id].inputs.push_back(id - 2 - (random.next() % 6));
    }
    flow[id].inputs.push_back(id - 1);
  }
  return flow;
}

// A compiler that goes wrong where it has all the culprits in one piece.
struct FaultyCompiler {
  Nodes culprits;
  std::size_t jobs = 1;
  std::size_t most_compiles = SIZE_MAX;
  std::vector<Piece> compiled;

  bool is_wrong(const Piece& piece) const { return std::ranges::includes(piece.operations, culprits); }

  PieceTester tester() {
    const auto show_fault = [this](const std::vector<Piece>& pieces) {
      EXPECT_LE(pieces.size(), jobs);
      append(compiled, pieces);
      std::vector<bool> answers;
      std::ranges::transform(pieces, std::back_inserter(answers),
                             [&](const Piece& one) { return is_wrong(one); });
      return answers;
    };
    return {show_fault, [this] { return compiled.size() >= most_compiles; }, jobs};
  }
};

Nodes neighbours_in(const Flow& flow, Random& random) {
  const NodeId first = 1 + (random.next() % (flow.size() - 10));
  std::set<NodeId> culprits{first};
  for (std::uint64_t more = random.next() % 3; more > 0; --more) {
    culprits.insert(first + (random.next() % 8));
  }
  return {culprits.begin(), culprits.end()};
}

Piece locate(const Flow& flow, Reducer& reducer) {
  return reducer.pruned(must(reducer.window_at(reducer.first_wrong_value(flow.size() - 1))));
}

TEST(Reducer, FindsExactlyTheCulpritsInFewCompilesWithAnyNumberOfJobs) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Flow flow = residual_network(120, random);
    const Nodes culprits = neighbours_in(flow, random);
    for (const std::size_t jobs : {1U, 2U, 16U}) {
      FaultyCompiler compiler{culprits, jobs};
      Reducer reducer(flow, compiler.tester());
      EXPECT_EQ(locate(flow, reducer).operations, culprits) << seed;
      EXPECT_LE(compiler.compiled.size(), jobs == 1 ? 26 : 34) << seed;
      EXPECT_EQ(std::set(compiler.compiled.begin(), compiler.compiled.end()).size(),
                compiler.compiled.size());
    }
  }
}

TEST(Reducer, CulpritsThatAreFarApartCostFarLessThanACompileForEachOperation) {
  Random random(1);
  const Flow flow = residual_network(1000, random);
  FaultyCompiler compiler{{100, 900}};
  Reducer reducer(flow, compiler.tester());
  EXPECT_EQ(locate(flow, reducer).operations, compiler.culprits);
  EXPECT_LE(compiler.compiled.size(), 80);
}

TEST(Reducer, TheShortestPrefixEndsWithTheLastCulprit) {
  Random random(2);
  const Flow flow = residual_network(100, random);
  FaultyCompiler compiler{{30, 41}};
  Reducer reducer(flow, compiler.tester());
  EXPECT_EQ(reducer.shortest_prefix(piece_with(flow, with_ancestors(flow, {100}))).operations.back(), 41);
}

TEST(Reducer, WheneverTimeRunsOutItsSmallestPieceShowsTheFault) {
  Random random(3);
  const Flow flow = residual_network(120, random);
  std::size_t size = flow.size();
  for (std::size_t compiles = 1; compiles < 30; ++compiles) {
    FaultyCompiler compiler{{20, 21, 26}, 1, compiles};
    Reducer reducer(flow, compiler.tester());
    if (const auto window = reducer.window_at(reducer.first_wrong_value(120))) {
      EXPECT_TRUE(compiler.is_wrong(reducer.pruned(*window)));
    }
    EXPECT_LE(compiler.compiled.size(), compiles);
    const Piece smallest = must(reducer.smallest());
    EXPECT_TRUE(compiler.is_wrong(smallest));
    EXPECT_LE(smallest.operations.size(), std::exchange(size, smallest.operations.size()));
  }
  EXPECT_EQ(size, 3);
}

TEST(Reducer, BlamesNothingIfNoPieceShowsTheFault) {
  Random random(4);
  const Flow flow = residual_network(50, random);
  FaultyCompiler compiler{{1000}};
  Reducer reducer(flow, compiler.tester());
  EXPECT_EQ(reducer.window_at(50), std::nullopt);
  EXPECT_EQ(reducer.smallest(), std::nullopt);
}

TEST(Piece, TakesAlongWhatNoArgumentCanStandInFor) {
  Flow flow{{}, {{0}, true}, {{1}, true}, {{2}, true}};
  EXPECT_EQ(piece_with(flow, {3}), (Piece{{3}, {3}}));
  flow[2].can_feed = false;
  EXPECT_EQ(piece_with(flow, {3}), (Piece{{2, 3}, {3}}));
  flow[3].can_return = false;
  EXPECT_EQ(piece_with(flow, {1, 3}), (Piece{{1}, {1}}));
}

TEST(Turn, LiesInTheRangeAndIsExactIfItsNeighboursCanBeJudged) {
  Random random(5);
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t steps = 1 + (random.next() % 20);
    const std::size_t first_bad = random.next() % (steps + 1);
    const std::set<std::size_t> unjudged{random.next() % 20, random.next() % 20};
    const Turn turn = find_turn(steps, [&](std::size_t step) {
      return unjudged.contains(step) ? std::nullopt : std::optional(step >= first_bad);
    });
    EXPECT_TRUE(turn.earliest <= first_bad && first_bad <= turn.latest);
    EXPECT_EQ(turn.is_exact(),
              !unjudged.contains(first_bad - 1) && (first_bad == steps || !unjudged.contains(first_bad)));
  }
}

} // namespace
} // namespace paceline
