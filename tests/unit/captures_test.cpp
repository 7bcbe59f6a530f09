#include "support.hpp"
#include "trace/byte_source.hpp"
#include "trace/kernel_table.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

Capture capture_of(const fs::path& name, const ReadOptions& options = {}) {
  return must(read_capture(test_data() / name, options));
}

Result<Capture> parse(std::string_view bytes) {
  ByteSource source(bytes);
  return read_capture(source, {.zones = {"*dispatch*"}});
}

template <typename T>
T named(const std::vector<T>& items, std::string_view name) {
  const auto item = std::ranges::find(items, name, &T::name);
  return must(item == items.end() ? std::nullopt : std::optional(*item));
}

std::uint64_t number(const Json& cell) {
  return static_cast<std::uint64_t>(must(cell.number()));
}

std::uint64_t zone_count(const Capture& capture) {
  std::uint64_t count = 0;
  for (const Zone& zone : capture.zones) {
    count += zone.count;
  }
  return count;
}

TEST(Captures, KernelsHaveTheirKnownCountsAndTotals) {
  const Json::Array rows = expected_rows("traces", "kernels");
  EXPECT_EQ(rows.size(), 28 + 16);
  for (const Json& row : rows) {
    SCOPED_TRACE(row.dump());
    const KernelRow kernel =
      named(kernel_table(capture_of("traces/" + row["file"].text())).rows, row["name"].text());
    EXPECT_EQ(kernel.count, number(row["count"]));
    EXPECT_EQ(kernel.total.count(), number(row["total_ns"]));
    EXPECT_EQ(kernel.busy.count(), number(row["busy_ns"]));
  }
}

TEST(Tracy, ZonesHaveTheirKnownCountsAndTotals) {
  const Json::Array rows = expected_rows("traces", "tracy_files");
  EXPECT_EQ(rows.size(), 7);
  for (const Json& row : rows) {
    SCOPED_TRACE(row.dump());
    const Capture capture = capture_of("traces/" + row["file"].text());
    EXPECT_EQ(capture.version, row["version"].text());
    EXPECT_EQ(zone_count(capture), number(row["cpu_zones"]) + number(row["gpu_zones"]));
    EXPECT_EQ(named(capture.zones, "BenchmarkIteration").total.count(), number(row["iterations_ns"]));
    EXPECT_EQ(capture.iterations.size(), number(row["iterations"]));
    EXPECT_EQ(describe_gaps(capture), std::nullopt);
  }
}

TEST(Tracy, EveryFileVersionGivesTheSameZonesAndPools) {
  const std::vector<fs::path> files = list_folder(test_data() / "tracy-versions");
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

TEST(ConsoleLog, ZonesHaveTheirKnownCountsAndTimes) {
  const Json::Array rows = expected_rows("console-traces", "zones");
  EXPECT_EQ(rows.size(), 28);
  for (const Json& row : rows) {
    SCOPED_TRACE(row.dump());
    const Zone zone = named(capture_of("console-traces/" + row["file"].text()).zones, row["name"].text());
    EXPECT_EQ(zone.count, number(row["count"]));
    EXPECT_EQ(zone.total.count(), number(row["total_ns"]));
    EXPECT_EQ(zone.self.count(), number(row["self_ns"]));
  }
}

TEST(ConsoleLog, PoolsHaveTheirKnownCountsAndBytes) {
  const Json::Array rows = expected_rows("console-traces", "pools");
  EXPECT_EQ(rows.size(), 2);
  for (const Json& row : rows) {
    SCOPED_TRACE(row.dump());
    const MemoryPool pool =
      named(capture_of("console-traces/" + row["file"].text()).pools, row["name"].text());
    EXPECT_EQ(pool.allocations, number(row["allocations"]));
    EXPECT_EQ(pool.frees, number(row["frees"]));
    EXPECT_EQ(pool.allocated_bytes, number(row["allocated_bytes"]));
    EXPECT_EQ(pool.peak_bytes, number(row["peak_bytes"]));
    EXPECT_EQ(pool.live_bytes, number(row["live_bytes"]));
  }
}

TEST(ConsoleLog, DispatchesAreCountedOnlyWhereTheyCanBeToldApart) {
  const KernelRow on_sync = kernel_table(capture_of("console-traces/benchmark-local-sync.log")).rows.front();
  EXPECT_EQ(on_sync.count, 6);
  EXPECT_EQ(on_sync.busy, 5379329ns);
  const KernelRow on_task = kernel_table(capture_of("console-traces/benchmark-local-task.log")).rows.front();
  EXPECT_EQ(on_task.count, std::nullopt);
  EXPECT_EQ(on_task.total, 652291ns);
}

TEST(ConsoleLog, ZonesThatAnAbortLeftOpenAreCounted) {
  const Capture capture = capture_of("console-traces/benchmark-aborted.log");
  EXPECT_EQ(zone_count(capture), 213);
  EXPECT_EQ(capture.unfinished_events, 3);
}

TEST(Tracy, AFileCutAnywhereIsRefusedOrMarkedOrLacksNothing) {
  const std::string whole = must(read_file(test_data() / "traces/3.14-local-sync.tracy"));
  const std::uint64_t all_zones = zone_count(must(parse(whole)));
  for (std::size_t size = 0; size < whole.size(); size += size < 64 ? 1 : 37) {
    const auto capture = parse(std::string_view(whole).substr(0, size));
    ASSERT_TRUE(!capture || describe_gaps(*capture) || zone_count(*capture) == all_zones) << size;
  }
}

// Each dispatch is in the table once, and kernels cover no more time than they took.
void expect_table_adds_up(const Capture& capture) {
  Duration spans{};
  std::uint64_t counted = 0;
  for (const Dispatch& dispatch : capture.dispatches) {
    ASSERT_LT(dispatch.kernel, capture.kernels.size());
    ASSERT_GE(dispatch.span, 0ns);
    accumulate(spans, dispatch.span);
    counted += capture.kernels[dispatch.kernel].counted ? 1U : 0U;
  }
  const KernelTable table = kernel_table(capture);
  std::uint64_t listed = 0;
  for (const KernelRow& row : table.rows) {
    listed += row.count.value_or(0);
  }
  EXPECT_EQ(listed, counted);
  EXPECT_EQ(table.kernel_time(), spans);
  EXPECT_LE(table.in_kernels, spans);
  EXPECT_EQ(table.in_kernels > 0ns, spans > 0ns);
}

TEST(Captures, DamageGivesAnErrorOrATableThatAddsUp) {
  Random random(5);
  for (const char* name :
       {"traces/3.11-local-task.tracy", "traces/3.11-vulkan.tracy", "traces/3.14-local-task.ireeprof",
        "tracy-versions/t-v0.10.tracy", "console-traces/run-local-task.log"}) {
    const std::string whole = must(read_file(test_data() / name));
    int tables = 0;
    for (int round = 0; round < 200; ++round) {
      SCOPED_TRACE(fmt::format("{}, round {}", name, round));
      if (const auto capture = parse(damaged(whole, random))) {
        expect_table_adds_up(*capture);
        tables += capture->dispatches.empty() ? 0 : 1;
      } else {
        EXPECT_EQ(capture.error().kind, ErrorKind::bad_input);
      }
    }
    EXPECT_GT(tables, 0) << name;
  }
}

} // namespace
} // namespace paceline
