#include "support.hpp"
#include "trace/ireeprof.hpp"
#include "trace/kernel_table.hpp"

namespace paceline {
namespace {

Result<Capture> parse(std::string_view bytes) {
  ByteSource source(bytes);
  return read_ireeprof(source);
}

std::string sample(std::string_view name) {
  return must(read_file(shared_data() / "traces" / name));
}

TEST(Ireeprof, SamplesGiveTheCountsAndTotalsOfTheirReadme) {
  REQUIRE_SHARED_DATA();
  const std::map<std::string_view, std::string_view> names{
    {"A", "main_dispatch_0_matmul_64x128x128_f32"},
    {"B", "main_dispatch_2_matmul_64x32x128_f32"},
    {"C", "main_dispatch_3_softmax_64x32xf32_dispatch_tensor_store"},
    {"D", "main_dispatch_4_elementwise_transpose_64x32_f32"}};
  const std::string readme = sample("README.md");
  int checked = 0;
  for (const std::string_view line : split_lines(readme)) {
    // File, kernel, dispatches, total, min, max, workgroups, busy.
    const auto cells = split_words(line, " |");
    if (cells.size() < 6 || !cells[0].ends_with(".ireeprof") || !names.contains(cells[1])) {
      continue;
    }
    const Fd file = must(open_for_reading(shared_data() / "traces" / cells[0]));
    ByteSource source(file.get());
    const KernelTable table = kernel_table(must(read_ireeprof(source)));
    const auto row = std::ranges::find(table.rows, names.at(cells[1]), &KernelRow::name);
    ASSERT_NE(row, table.rows.end()) << line;
    EXPECT_EQ(std::to_string(row->count), cells[2]) << line;
    EXPECT_EQ(std::to_string(row->total.count()), cells[3]) << line;
    EXPECT_EQ(std::to_string(row->busy.count()), cells.size() == 8 ? cells[7] : cells[3]) << line;
    ++checked;
  }
  EXPECT_EQ(checked, 16);
}

TEST(Ireeprof, CountsDroppedEvents) {
  REQUIRE_SHARED_DATA();
  EXPECT_EQ(must(parse(sample("3.14-dropped.ireeprof"))).lost_events, 910);
  EXPECT_EQ(must(parse(sample("3.14-local-sync.ireeprof"))).lost_events, 0);
}

TEST(Ireeprof, WarmUpIterationsCanBeLeftOut) {
  REQUIRE_SHARED_DATA();
  const KernelTable table = kernel_table(must(parse(sample("3.14-local-sync.ireeprof"))),
                                         [](std::uint32_t iteration) { return iteration >= 3; });
  EXPECT_EQ(table.iterations, 7);
  EXPECT_EQ(table.rows.front().count, 14);
}

TEST(Ireeprof, AFileCutAtAnyByteIsRefusedOrMarked) {
  REQUIRE_SHARED_DATA();
  const std::string whole = sample("3.14-vulkan.ireeprof");
  EXPECT_EQ(must(parse(whole)).damage, "");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const auto capture = parse(std::string_view(whole).substr(0, size));
    ASSERT_TRUE(!capture || !capture->damage.empty()) << size;
  }
}

TEST(KernelTable, OverlappingKernelsCountOnceTowardsTimeInKernels) {
  const Capture capture{
    .kernels = {"a", "b"},
    .dispatches = {{1, 0, 5ns, 10ns}, {0, 0, 0ns, 10ns}, {0, 0, 6ns, 1ns}, {0, 0, 20ns, 2ns}}};
  EXPECT_EQ(kernel_table(capture).in_kernels, 17ns);
}

} // namespace
} // namespace paceline
