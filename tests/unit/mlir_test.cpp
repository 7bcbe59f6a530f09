#include "mlir/align.hpp"
#include "mlir/cut.hpp"
#include "mlir/location.hpp"
#include "mlir/pairing.hpp"
#include "mlir/program.hpp"
#include "support.hpp"

#include <gmock/gmock.h>

namespace paceline::ir {
namespace {

using testing::ElementsAre;

// `main` calls `scale`, which reads a weight. It then goes through a loop and a global that it changes.
constexpr std::string_view k_model = R"(#map = affine_map<(d0) -> (d0)>
!t = tensor<?xf32>
#here = loc("model.mlir":7:3)
"builtin.module"() ({
  "util.global"() <{is_mutable, sym_name = "state", type = !t}> : () -> ()
  "util.global"() <{sym_name = "unused", type = i32}> : () -> ()
  "func.func"() <{function_type = (!t) -> !t, sym_name = "scale", sym_visibility = "private"}> ({
  ^bb0(%arg0: !t loc("model.mlir":2:1)):
    %0 = "arith.constant"() <{value = dense_resource<weight> : !t}> : () -> !t
    %1 = "arith.mulf"(%arg0, %0) {map = #map} : (!t, !t) -> !t loc(#here)
    "func.return"(%1) : (!t) -> ()
  }) : () -> ()
  "func.func"() <{function_type = (!t, index) -> !t, sym_name = "main"}> ({
  ^bb0(%arg0: !t, %arg1: index):
    %0 = "func.call"(%arg0) <{callee = @scale}> : (!t) -> !t
    %1 = "math.tanh"(%0) : (!t) -> !t
    %2:2 = "scf.for"(%arg1, %arg0) ({
    ^bb0(%arg2: !t):
      %5 = "arith.addf"(%arg2, %1) : (!t, !t) -> !t
      "scf.yield"(%5, %5) : (!t, !t) -> ()
    }) : (index, !t) -> (!t, !t)
    "util.global.store"(%2#1) <{global = @state}> : (!t) -> ()
    %3 = "util.global.load"() <{global = @state}> : () -> !t
    %4 = "math.exp"(%3) : (!t) -> !t
    "func.return"(%4) : (!t) -> ()
  }) {iree.abi.output = 1, opset = 19} : () -> ()
}) : () -> ()

{-#
  dialect_resources: {
    builtin: {
      weight: "0x04000000AAAA",
      other: "0x04000000BBBB"
    }
  }
#-}
)";

struct Model {
  Program program = must(parse_program(k_model));
  Graph graph = must(graph_of(program.module, "main"));

  NodeId node(std::string_view name) const {
    const auto is_it = [&](const Node& one) { return one.op.name == name; };
    return static_cast<NodeId>(std::ranges::find_if(graph.nodes, is_it) - graph.nodes.begin());
  }

  std::string written(const Cut& made) const {
    const TempFolder folder = temp_folder();
    must(write_program(folder / "cut.mlir", made.module, program));
    return must(read_file(folder / "cut.mlir"));
  }
};

TEST(GenericForm, AliasesAreWrittenOutAndResultsOfAGroupGetNames) {
  const Model model;
  const Operation& product = model.graph.nodes[model.node("arith.mulf")].op;
  EXPECT_EQ(attribute(product, "map"), "affine_map<(d0) -> (d0)>");
  EXPECT_EQ(product.results.front().type, "tensor<?xf32>");
  EXPECT_EQ(line_in(product.location, "model.mlir"), 7);
  const Node& loop = model.graph.nodes[model.node("scf.for")];
  EXPECT_EQ(loop.op.results.size(), 2);
  EXPECT_THAT(loop.outputs, ElementsAre(1)); // the other is never read
}

TEST(GenericForm, WeightsStayInTheirFileAndAreCopiedWhole) {
  const std::string weights = "0x" + std::string(5'000'000, 'C');
  const TempFolder folder = temp_folder();
  must(write_file(folder / "large.mlir", replace_all(std::string(k_model), "0x04000000AAAA", weights)));
  const Program program = must(read_program(folder / "large.mlir"));
  EXPECT_LT(program.resources.at("weight").size(), 10);
  must(write_program(folder / "copy.mlir", program.module, program));
  EXPECT_TRUE(contains(must(read_file(folder / "copy.mlir")), "weight: \"" + weights + "\"\n"));
}

TEST(GenericForm, OtherTextIsRefusedWithItsLine) {
  EXPECT_TRUE(says(message_of(parse_program("\"builtin.module\"() ({\n  func.func @f()\n")), "line 2"));
  std::string deep;
  for (int i = 0; i < 200; ++i) {
    deep += "\"builtin.module\"() ({\n";
  }
  EXPECT_TRUE(says(message_of(parse_program(deep)), "nested more than 100 deep"));
}

TEST(Graph, ACallIsWrittenOutAndARegionReadsWhatIsOutside) {
  const Model model;
  Strings kinds;
  for (const NodeId id : model.graph.operations()) {
    kinds.push_back(kind_of(model.graph.nodes[id].op));
  }
  EXPECT_THAT(kinds, ElementsAre("arith.mulf", "math.tanh", "scf.for", "util.global.store", "math.exp"));
  EXPECT_THAT(model.graph.nodes[model.node("scf.for")].inputs, ElementsAre(0, 1, model.node("math.tanh")));
}

TEST(Graph, AReadOfStateComesAfterItsWrite) {
  const Model model;
  EXPECT_THAT(model.graph.nodes[model.node("math.exp")].inputs, ElementsAre(model.node("util.global.store")));
}

TEST(Graph, WhatCannotBeCutGetsItsReason) {
  const Model model;
  EXPECT_TRUE(says(message_of(graph_of(model.program.module, "state")), "is not a func.func"));
  const std::string branching = replace_all(std::string(k_model), "    %4 = ", "  ^bb1:\n    %4 = ");
  EXPECT_TRUE(says(message_of(graph_of(must(parse_program(branching)).module, "main")), "branches between"));
}

TEST(Cut, KeepsOnlyTheWeightsAndGlobalsThatItUses) {
  const Model model;
  const NodeId product = model.node("arith.mulf");
  const std::string text = model.written(cut(model.program.module, model.graph, {{product}, {product}}));
  EXPECT_TRUE(says(text, "0x04000000AAAA"));
  EXPECT_TRUE(says(text, "opset = 19"));
  for (const char* const gone : {"BBBB", "util.global", "tanh", "iree.abi"}) {
    EXPECT_FALSE(contains(text, gone)) << gone;
  }
  const NodeId last = model.node("math.exp");
  const std::string other = model.written(cut(model.program.module, model.graph, {{last}, {last}}));
  EXPECT_TRUE(says(other, "sym_name = \"state\""));
  EXPECT_FALSE(contains(other, "unused") || contains(other, "dialect_resources"));
}

TEST(Cut, WhatItReadsFromOthersBecomesAnArgument) {
  const Model model;
  const NodeId loop = model.node("scf.for");
  const Cut made = cut(model.program.module, model.graph, {{loop}, {loop}});
  EXPECT_THAT(made.arguments, ElementsAre(Port{0, 0}, Port{1, 0}, Port{model.node("math.tanh"), 0}));
  EXPECT_THAT(made.results, ElementsAre(Port{loop, 1}));
}

TEST(Cut, EveryChoiceOfOperationsGivesAWholeFunction) {
  const Model model;
  const Nodes all = model.graph.operations();
  for (unsigned choice = 0; choice < 1U << all.size(); ++choice) {
    Nodes chosen;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (((choice >> i) & 1U) != 0) {
        chosen.push_back(all[i]);
      }
    }
    for (const Nodes& fed : {Nodes(), chosen}) {
      const std::string text = model.written(cut(model.program.module, model.graph, {chosen, chosen}, fed));
      EXPECT_EQ(must(graph_of(must(parse_program(text)).module, "main")).operations().size(), chosen.size());
    }
  }
}

TEST(Location, GivesTheNameOrTheLinesThatTheUserWrote) {
  EXPECT_EQ(layer_of(R"x("jit(f)/mlp/tanh"("model.mlir":3:1))x", "model.mlir"), "jit(f)/mlp/tanh");
  EXPECT_EQ(layer_of(R"(callsite("/lib/conv.py":554:0 at "/src/n\C3\A9t.py":12:0))", "model.mlir"),
            "conv.py:554 < nét.py:12");
  EXPECT_EQ(layer_of(R"("model.mlir":3:1)", "model.mlir"), std::nullopt);
}

TEST(Location, NumbersSurviveFusion) {
  std::set<std::size_t> numbers;
  add_numbers_in("fused[" + numbered_location(4) + ", \"a.py\":5:0, " + numbered_location(17) + "]", numbers);
  EXPECT_THAT(numbers, ElementsAre(4, 17));
}

TEST(Align, PairsWhatWasReplacedAndSkipsWhatWasAdded) {
  const auto letters = [](std::string_view text) {
    Strings keys(text.size());
    std::ranges::copy(text, keys.begin());
    return keys;
  };
  EXPECT_THAT(align(letters("abXdefg"), letters("abcdefg")), ElementsAre(0, 1, 2, 3, 4, 5, 6));
  EXPECT_THAT(align(letters("aXbcde"), letters("abcde")), ElementsAre(0, std::nullopt, 1, 2, 3, 4));
  EXPECT_THAT(align(letters("abcde"), letters("aXYbcde")), ElementsAre(0, 3, 4, 5, 6));
}

TEST(Pairing, FollowsOperationsThatWereMovedAndOneThatWasChanged) {
  const auto graph_with = [](const Strings& lines) {
    std::string text = "\"builtin.module\"() ({\n\"func.func\"() <{sym_name = \"f\"}> ({\n^bb0(%a: "
                       "tensor<f32>, %b: tensor<f32>):\n";
    for (const std::string& line : lines) {
      text += line + " : (tensor<f32>) -> tensor<f32>\n";
    }
    text += "\"func.return\"() : () -> ()\n}) : () -> ()\n}) : () -> ()\n";
    return must(graph_of(must(parse_program(text)).module, "f"));
  };
  const Graph theirs = graph_with({R"(%x = "m.exp"(%a))", R"(%y = "m.exp"(%b))", R"(%z = "m.sin"(%x))"});
  const Graph ours = graph_with({R"(%y = "m.exp"(%b))", R"(%x = "m.exp"(%a))", R"(%z = "m.cos"(%x))"});
  EXPECT_THAT(must(places_in(theirs, ours)), ElementsAre(std::nullopt, std::nullopt, 3, 2, 4));
}

} // namespace
} // namespace paceline::ir
