#include "mlir/program.hpp"
#include "mlir/work/affine.hpp"
#include "mlir/work/launches.hpp"
#include "mlir/work/work.hpp"
#include "record/peaks.hpp"
#include "support.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

namespace paceline::ir {
namespace {

using testing::ElementsAre;

Operation module_of(std::string_view body) {
  return must(parse_program(fmt::format("\"builtin.module\"() ({{\n{}\n}}) : () -> ()\n", body))).module;
}

// Its first constant is %n. It loads %x, which is n x 8, and stores %y, which is too.
Work work_with(std::string_view body, const std::vector<Integer>& constants = {5}) {
  const Operation module = module_of(replace_all(R"("func.func"() <{sym_name = "k"}> ({
    %c = "hal.interface.constant.load"() <{ordinal = 0 : index}> : () -> i32
    %n = "arith.index_castui"(%c) : (i32) -> index
    %x = "flow.dispatch.tensor.load"(%b, %n) <{operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>}> : (!b, index) -> tensor<?x8xf16>
    %table = "flow.dispatch.tensor.load"(%b) : (!b) -> tensor<1000x8xf16>
    %e = "tensor.empty"(%n) : (index) -> tensor<?x8xf16>
    BODY
    "flow.dispatch.tensor.store"(%y, %b, %n) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 1, 0>}> : (tensor<?x8xf16>, !b, index) -> ()
  }) : () -> ())",
                                                 "BODY", body));
  return work_of(*kernel_functions(module).at("k"), constants);
}

constexpr std::string_view k_lookup =
  R"(%y = "linalg.generic"(%x, %e) <{indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]}> ({
  ^bb0(%in: f16, %out: f16):
    %i = "linalg.index"() <{dim = 0 : i64}> : () -> index
    %j = "arith.addi"(%i, %i) : (index, index) -> index
    %t = "tensor.extract"(%table, %j, %i) : (tensor<1000x8xf16>, index, index) -> f16
    %f = "math.fma"(%t, %in, %in) : (f16, f16, f16) -> f16
    %s = "arith.select"(%p, %f, %in) : (i1, f16, f16) -> f16
    "linalg.yield"(%s) : (f16) -> ()
  }) : (tensor<?x8xf16>, tensor<?x8xf16>) -> tensor<?x8xf16>)";

TEST(Work, CountsOnlyArithmeticOnDataAndWhatIsReadOfATable) {
  EXPECT_EQ(work_with(k_lookup), (Work{40 * 2, 40, 3 * 40 * 2}));
}

TEST(Work, IsUnknownWithoutItsSize) {
  EXPECT_EQ(work_with(k_lookup, {std::nullopt}), Work());
  EXPECT_EQ(work_with(k_lookup, {}), Work());
}

TEST(Work, AnOperationWithoutAFormulaStillHasItsBytes) {
  EXPECT_EQ(work_with(R"(%y = "iree_linalg_ext.sort"(%x) : (tensor<?x8xf16>) -> tensor<?x8xf16>)"),
            (Work{.bytes = 2 * 40 * 2}));
}

TEST(Work, AScatterMovesItsUpdatesAndNotItsTable) {
  const Work work = work_with(
    R"(%y = "iree_linalg_ext.scatter"(%x, %table) : (tensor<?x8xf16>, tensor<1000x8xf16>) -> tensor<1000x8xf16>)");
  EXPECT_EQ(work, (Work{0, 0, 2 * 40 * 2}));
}

TEST(Work, AttentionIsTwoMatmulsAndASoftmax) {
  const auto map = [](const char* axes) { return fmt::format("affine_map<(d0, d1, d2, d3) -> ({})>", axes); };
  const Work work = work_with(fmt::format(
    R"(%y = "iree_linalg_ext.attention"(%x, %table, %table, %scale, %e) <{{indexing_maps = [{}, {}, {}, {}, {}]}}> : )"
    "(tensor<?x8xf16>, tensor<1000x8xf16>, tensor<1000x8xf16>, f16, tensor<?x8xf16>) -> tensor<?x8xf16>",
    map("d0, d1"), map("d2, d1"), map("d2, d3"), map(""), map("d0, d3")));
  EXPECT_EQ(work.flops, (2 * 2 * 5 * 1000 * 8) + (5 * 5 * 1000));
}

constexpr std::string_view k_host = R"("util.func"() <{sym_name = "inner"}> ({
  ^bb0(%view: !hal.buffer_view):
    %n = "hal.buffer_view.dim"(%view) <{index = 1 : index}> : (!hal.buffer_view) -> index
    %c = "arith.constant"() <{value = 16 : index}> : () -> index
    %aligned = "util.align"(%n, %c) : (index, index) -> index
    %read = "stream.resource.load"(%r) : (!stream.resource<staging>) -> i32
    "stream.cmd.execute"() ({
      "stream.cmd.dispatch"(%n, %aligned, %read) <{entry_points = [@e::@v::@"k-1"], operandSegmentSizes = array<i32: 1, 2, 0>}> : (index, index, i32) -> () loc("first")
    }) : () -> ()
    "scf.for"() ({
      "stream.cmd.dispatch"() <{entry_points = [@e::@v::@k]}> : () -> ()
    }) : () -> ()
  }) : () -> ()
  "util.func"() <{sym_name = "main"}> ({
  ^bb0(%arg0: !hal.buffer_view):
    "util.call"(%arg0) <{callee = @inner}> : (!hal.buffer_view) -> ()
  }) : () -> ())";

TEST(Launches, GetTheirConstantsFromTheShapesOfTheCall) {
  const std::vector<Launch> launches = must(launches_of(module_of(k_host), "main", {{1, 40}}));
  ASSERT_EQ(launches.size(), 2U);
  EXPECT_EQ(std::tuple(launches[0].kernel, launches[0].location, launches[0].happens_once),
            std::tuple("k-1", "\"first\"", true));
  EXPECT_THAT(launches[0].constants, ElementsAre(48, std::nullopt));
  EXPECT_FALSE(launches[1].happens_once);
  EXPECT_THAT(must(launches_of(module_of(k_host), "main", {})).at(0).constants,
              ElementsAre(std::nullopt, std::nullopt));
}

TEST(Launches, RecursionIsAnError) {
  EXPECT_TRUE(says(message_of(launches_of(module_of(replace_all(k_host, "@inner", "@main")), "main", {})),
                   "main calls itself"));
}

TEST(Launches, PackedConstantsDoNotStopTheReader) {
  const std::string text = "#c = #util.composite<8xi8, [\n    dense<0> : vector<8xi8>,\n]>\n"
                           "\"builtin.module\"() ({\n\"a.b\"() {v = #c} : () -> ()\n}) : () -> ()\n";
  EXPECT_EQ(body_of(must(parse_program(text)).module).size(), 1U);
}

TEST(Sizes, IntegersHaveTheWidthAndTheSignOfTheirOperation) {
  EXPECT_TRUE(rc::check([](std::int32_t a, std::int32_t b) {
    Sizes sizes;
    sizes.set_integer({"%a", "i32"}, static_cast<std::uint64_t>(a));
    sizes.set_integer({"%b", "i32"}, static_cast<std::uint64_t>(b));
    const auto result_of = [&](const char* name, const char* properties = "") {
      sizes.follow({name, {{"%r", "i32"}}, {{"%a", "i32"}, {"%b", "i32"}}, "", properties});
      return sizes.integer({"%r"});
    };
    const auto [x, y] = std::pair(static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b));
    RC_ASSERT(result_of("arith.muli") == Integer(x * y));
    RC_ASSERT(result_of("arith.minsi") == Integer(static_cast<std::uint32_t>(std::min(a, b))));
    RC_ASSERT(result_of("arith.divui") == (y == 0 ? Integer() : x / y));
    RC_ASSERT(result_of("arith.divsi") == (a < 0 || b <= 0 ? Integer() : x / y));
    RC_ASSERT(result_of("arith.cmpi", "predicate = 2 : i64") == Integer(a < b));
    RC_ASSERT(result_of("arith.cmpi", "predicate = 9 : i64") == Integer(x >= y));
  }));
}

TEST(Affine, MapsGiveWhatArithmeticDoes) {
  EXPECT_TRUE(rc::check([](std::int16_t d, std::int16_t s) {
    const auto value_of = [&](const char* expression) {
      return apply_map(fmt::format("affine_map<(d0)[s0] -> ({})>", expression), {d, s}).value_or(INT64_MIN);
    };
    const auto whole = [](double number) { return static_cast<std::int64_t>(number); };
    RC_ASSERT(value_of("-d0 + s0 * 3 - 4") == -d + (s * 3) - 4);
    RC_ASSERT(value_of("((d0 + s0) ceildiv 16) * 16") == 16 * whole(std::ceil((d + s) / 16.0)));
    RC_ASSERT(value_of("d0 floordiv 7") == whole(std::floor(d / 7.0)));
    RC_ASSERT((7 * value_of("d0 floordiv 7")) + value_of("d0 mod 7") == d);
    RC_ASSERT(value_of("d0 mod 0") == INT64_MIN);
  }));
}

TEST(Peaks, AFloorIsSetByArithmeticOrByTrafficAtItsWorkingSet) {
  const Peaks peaks{100e9, {{200'000, 40e9}, {2'000'000, 50e9}, {100'000'000, 10e9}}};
  EXPECT_DOUBLE_EQ(to_ns(floor_of(peaks, 1e9, 1e6, 1e6)), 1e7);
  EXPECT_DOUBLE_EQ(to_ns(floor_of(peaks, 0, 1e9, 1e9)), 1e8);
  EXPECT_DOUBLE_EQ(to_ns(floor_of(peaks, 0, 1e9, 5e7)), 2e7) << "many launches, each within a cache";
  EXPECT_EQ(bandwidth_for(peaks, 300'000), 50e9) << "a smaller set is never slower";
  EXPECT_EQ(bandwidth_for(peaks, 1000), std::nullopt);
  const Peaks best = best_of(peaks, {120e9, {{200'000, 30e9}, {100'000'000, 12e9}}});
  EXPECT_EQ(std::tuple(best.flops_per_second, best.bandwidths[0].bytes_per_second,
                       best.bandwidths[2].bytes_per_second),
            std::tuple(120e9, 40e9, 12e9));
}

} // namespace
} // namespace paceline::ir
