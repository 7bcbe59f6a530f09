#include "support.hpp"
#include "trace/byte_source.hpp"
#include "trace/kernel_table.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

using Row = std::vector<std::string_view>;

Capture capture_of(const fs::path& name, const ReadOptions& options = {}) {
  return must(read_capture(shared_data() / name, options));
}

Result<Capture> parse(std::string_view bytes) {
  ByteSource source(bytes);
  return read_capture(source, {.zones = {"*dispatch*"}});
}

// The rows of a README's tables that have that many cells and are about a file of that kind. A row without a
// file has that of the row above.
std::vector<Row> rows_in(std::string_view readme, std::string_view ending, std::size_t cells) {
  std::vector<Row> rows;
  std::string_view file;
  for (const std::string_view line : split_lines(readme)) {
    Row row = split_words(line, " |`");
    if (line.starts_with("|  |")) {
      row.insert(row.begin(), file);
    }
    file = row.empty() ? "" : row[0];
    if (line.starts_with('|') && row.size() == cells && file.ends_with(ending) &&
        parse_number<std::uint64_t>(row.back())) {
      rows.push_back(row);
    }
  }
  return rows;
}

template <typename T>
T named(const std::vector<T>& items, std::string_view name) {
  const auto item = std::ranges::find(items, name, &T::name);
  return must(item == items.end() ? std::nullopt : std::optional(*item));
}

std::uint64_t number(std::string_view cell) {
  return must(parse_number<std::uint64_t>(cell));
}

std::uint64_t zone_count(const Capture& capture) {
  std::uint64_t count = 0;
  for (const Zone& zone : capture.zones) {
    count += zone.count;
  }
  return count;
}

TEST(Captures, KernelsHaveTheCountsAndTotalsOfTheReadme) {
  REQUIRE_SHARED_DATA();
  const std::map<std::string_view, std::string_view> names{
    {"A", "main_dispatch_0_matmul_64x128x128_f32"},
    {"B", "main_dispatch_2_matmul_64x32x128_f32"},
    {"C", "main_dispatch_3_softmax_64x32xf32_dispatch_tensor_store"},
    {"D", "main_dispatch_4_elementwise_transpose_64x32_f32"}};
  const std::string readme = must(read_file(shared_data() / "traces/README.md"));
  // File, kernel, dispatches, total, and last the busy time, which a native Vulkan profile lacks.
  std::vector<Row> rows = rows_in(readme, ".tracy", 6);
  append(rows, rows_in(readme, ".ireeprof", 8));
  for (Row row : rows_in(readme, ".ireeprof", 6)) {
    row.back() = row[3];
    rows.push_back(row);
  }
  EXPECT_EQ(rows.size(), 28 + 16);
  for (const Row& row : rows) {
    SCOPED_TRACE(fmt::format("{} {}", row[0], row[1]));
    const KernelRow kernel =
      named(kernel_table(capture_of(fs::path("traces") / row[0])).rows, names.at(row[1]));
    EXPECT_EQ(kernel.count, number(row[2]));
    EXPECT_EQ(kernel.total.count(), number(row[3]));
    EXPECT_EQ(kernel.busy.count(), number(row.back()));
  }
}

TEST(Tracy, ZonesHaveTheCountsAndTotalsOfTheReadme) {
  REQUIRE_SHARED_DATA();
  const std::string readme = must(read_file(shared_data() / "traces/README.md"));
  const std::vector<Row> rows = rows_in(readme, ".tracy", 4);
  EXPECT_EQ(rows.size(), 7);
  for (const Row& row : rows) {
    SCOPED_TRACE(row[0]);
    const Capture capture = capture_of(fs::path("traces") / row[0]);
    const std::uint64_t gpu_zones = contains(row[0], "vulkan") ? 50 + 20 : 0;
    EXPECT_EQ(capture.version, row[1]);
    EXPECT_EQ(zone_count(capture), number(row[2]) + gpu_zones);
    EXPECT_EQ(named(capture.zones, "BenchmarkIteration").total.count(), number(row[3]));
    EXPECT_EQ(capture.iterations.size(), 10);
    EXPECT_EQ(describe_gaps(capture), std::nullopt);
  }
}

TEST(Tracy, EveryFileVersionGivesTheSameZonesAndPools) {
  REQUIRE_SHARED_DATA();
  const std::vector<fs::path> files = list_folder(shared_data() / "tracy-versions");
  EXPECT_EQ(files.size(), 5);
  for (const fs::path& file : files) {
    SCOPED_TRACE(file);
    const Capture capture = capture_of(file);
    EXPECT_EQ(zone_count(capture), 20'006 + 3);
    EXPECT_EQ(named(capture.zones, "w").count, 20'000);
    EXPECT_GT(named(capture.zones, "main_dispatch_0").total, 6ms);
    EXPECT_EQ(named(capture.zones, "gpu_dispatch_1").total, 750ns);
    const MemoryPool pool = named(capture.pools, "pool");
    EXPECT_EQ(std::tuple(pool.allocations, pool.frees, pool.allocated_bytes, pool.live_bytes),
              std::tuple(3, 2, 300, 100));
  }
}

TEST(ConsoleLog, ZonesAndPoolsHaveTheFiguresOfTheReadme) {
  REQUIRE_SHARED_DATA();
  const std::string readme = must(read_file(shared_data() / "console-traces/README.md"));
  const std::vector<Row> zones = rows_in(readme, ".log", 5);
  EXPECT_EQ(zones.size(), 28);
  for (const Row& row : zones) {
    const Zone zone = named(capture_of(fs::path("console-traces") / row[0]).zones, row[1]);
    EXPECT_EQ(std::tuple(zone.count, zone.total.count(), zone.self.count()),
              std::tuple(number(row[2]), number(row[3]), number(row[4])))
      << row[0] << " " << row[1];
  }
  const std::vector<Row> pools = rows_in(readme, ".log", 6);
  EXPECT_EQ(pools.size(), 2);
  for (const Row& row : pools) {
    const MemoryPool pool = named(capture_of(fs::path("console-traces") / row[0]).pools, "heap");
    EXPECT_EQ(
      std::tuple(pool.allocations, pool.frees, pool.allocated_bytes, pool.peak_bytes, pool.live_bytes),
      std::tuple(number(row[1]), number(row[2]), number(row[3]), number(row[4]), number(row[5])));
  }
}

TEST(ConsoleLog, DispatchesAreCountedOnlyWhereTheyCanBeToldApart) {
  REQUIRE_SHARED_DATA();
  const KernelRow on_sync = kernel_table(capture_of("console-traces/benchmark-local-sync.log")).rows.front();
  EXPECT_EQ(on_sync.count, 6);
  EXPECT_EQ(on_sync.busy, 5379329ns);
  const KernelRow on_task = kernel_table(capture_of("console-traces/benchmark-local-task.log")).rows.front();
  EXPECT_EQ(on_task.count, std::nullopt);
  EXPECT_EQ(on_task.total, 652291ns);
}

TEST(ConsoleLog, ZonesThatAnAbortLeftOpenAreCounted) {
  REQUIRE_SHARED_DATA();
  const Capture capture = capture_of("console-traces/benchmark-aborted.log");
  EXPECT_EQ(zone_count(capture), 213);
  EXPECT_EQ(capture.unfinished_events, 3);
}

TEST(Tracy, AFileCutAnywhereIsRefusedOrMarkedOrLacksNothing) {
  REQUIRE_SHARED_DATA();
  const std::string whole = must(read_file(shared_data() / "traces/3.14-local-sync.tracy"));
  const std::uint64_t all_zones = zone_count(must(parse(whole)));
  for (std::size_t size = 0; size < whole.size(); size += size < 64 ? 1 : 37) {
    const auto capture = parse(std::string_view(whole).substr(0, size));
    ASSERT_TRUE(!capture || describe_gaps(*capture) || zone_count(*capture) == all_zones) << size;
  }
}

TEST(Captures, DamageGivesAnErrorOrATableThatAddsUp) {
  REQUIRE_SHARED_DATA();
  Random random(5);
  for (const char* name :
       {"traces/3.11-local-task.tracy", "traces/3.11-vulkan.tracy", "traces/3.14-local-task.ireeprof",
        "tracy-versions/t-v0.10.tracy", "console-traces/run-local-task.log"}) {
    const std::string whole = must(read_file(shared_data() / name));
    for (int round = 0; round < 200; ++round) {
      const auto capture = parse(damaged(whole, random));
      ASSERT_TRUE(capture ? kernel_table(*capture).kernel_time() >= 0ns
                          : capture.error().kind == ErrorKind::bad_input)
        << name << round;
    }
  }
}

} // namespace
} // namespace paceline
