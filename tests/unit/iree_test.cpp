#include "iree/benchmark_json.hpp"
#include "iree/releases.hpp"
#include "iree/runtime_tools.hpp"
#include "mlir/scan/declaration.hpp"
#include "support.hpp"

namespace paceline {
namespace {

Strings types_in(std::string_view declaration) {
  Strings types;
  for (const Argument& slot : parse_arguments(declaration)) {
    types.push_back(slot.passing == Passing::other
                      ? "other"
                      : (slot.passing == Passing::scalar ? "bare " : "") + to_string(slot.type));
  }
  return types;
}

std::string sample(std::string_view name) {
  return must(read_file(test_data() / "traces" / name));
}

TEST(Signature, ReadsBuiltinAndTorchTypes) {
  EXPECT_EQ(types_in("sync func @f(%input0: tensor<?x3xbf16>, %input1: index, %c: tensor<2xcomplex<f32>>, "
                     "%l: !util.list<?>) -> (%o: f32)"),
            (Strings{"?x3xbf16", "bare i64", "2xcf64", "other"}));
  EXPECT_EQ(
    types_in(R"mlir(@f(%a: !torch.vtensor<[1,?],si64> {name = "a,)"}, %b: !torch.tensor<[],f16>))mlir"),
    (Strings{"1x?xi64", "f16"}));
  EXPECT_EQ(types_in("@f()"), Strings{});
}

TEST(Signature, IsFoundAcrossTheBlocksOfALargeSource) {
  const TempFolder folder = temp_folder();
  must(write_file(folder / "m.mlir", "call @f(%x)\n" + std::string((256 * 1024) - 20, ' ') +
                                       "func.func @f(%a: tensor<2xf32>,\n %b: i32) {"));
  EXPECT_EQ(types_in(must(must(find_declaration(folder / "m.mlir", "f")))), (Strings{"2xf32", "bare i32"}));
  EXPECT_FALSE(must(find_declaration(folder / "m.mlir", "g")));
}

TEST(BenchmarkReport, HoldsOnlyWholeCallsNotAggregatesOrKernels) {
  EXPECT_EQ(must(parse_repetitions(sample("3.14-benchmark.json"))).size(), 3);
  std::vector<Repetition> repetitions = must(parse_repetitions(sample("3.11-benchmark.json")));
  std::ranges::sort(repetitions, {}, &Repetition::real_ns);
  EXPECT_NEAR(repetitions.at(1).real_ns, 2028224.7, 0.01);
  EXPECT_EQ(parse_peak_device_bytes(sample("3.11-benchmark.stderr")), 188416);
}

TEST(BenchmarkReport, OfAFailedRunIsNeverATime) {
  EXPECT_TRUE(says(message_of(parse_repetitions(sample("3.14-failed.json"))), "the benchmark failed"));
  EXPECT_TRUE(says(message_of(parse_repetitions(sample("3.11-failed.json"))), "not valid JSON"));
  EXPECT_TRUE(says(message_of(parse_repetitions(R"({"benchmarks": []})")), "no measurement"));
}

TEST(Releases, AreOrderedByNumberWithCandidatesFirst) {
  const Strings ordered{"2.9.0", "3.7.0", "3.7.1", "3.10.0rc20260101", "3.10.0rc20260102", "3.10.0"};
  EXPECT_TRUE(std::ranges::all_of(ordered, is_release));
  EXPECT_EQ(std::ranges::adjacent_find(ordered, std::greater_equal(), release_order), ordered.end());
  EXPECT_TRUE(std::ranges::none_of(Strings{"3.14", "build", "3.14.0/", "3.14.0rc"}, is_release));
}

} // namespace
} // namespace paceline
