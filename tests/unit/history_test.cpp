#include "history/history_file.hpp"
#include "history/kernel_series.hpp"
#include "history/schema.hpp"
#include "history/timeline.hpp"
#include "support.hpp"

namespace paceline {
namespace {

Record run_of(const std::string& revision, std::int64_t order, Duration latency) {
  return {.command = RecordKind::run,
          .complete = true,
          .run_id = fmt::format("{}-{}", revision, latency.count()),
          .revision = {revision, order},
          .cases = {{.id = "a",
                     .machine = "box",
                     .compile = Compilation{.cached = true, .time = 1s},
                     .latency = Estimate{latency}}}};
}

Strings revisions_in(Database& history) {
  Strings revisions;
  std::ranges::transform(must(read_timeline(history, {})).moments, std::back_inserter(revisions),
                         &HistoryPoint::revision);
  return revisions;
}

TEST(History, AMigrationKeepsTheDataAndOneThatFailsChangesNothing) {
  const TempFolder folder = temp_folder();
  Database history = must(open_history(folder / "h.db", IfMissing::create));
  must(add_runs(history, {run_of("r1", 1, 5ms)}));
  std::vector<const char*> scripts(history_migrations().begin(), history_migrations().end());
  append(scripts, {"ALTER TABLE runs ADD COLUMN note TEXT", "DELETE FROM results; nonsense"});
  EXPECT_FALSE(migrate(history, scripts));
  EXPECT_FALSE(history.script("SELECT note FROM runs"));

  scripts.pop_back();
  must(migrate(history, scripts));
  must(history.script("SELECT note FROM runs"));
  EXPECT_EQ(must(read_timeline(history, {})).cases.at(0).observations.at(0).value(Metric::latency), 5e6);
  EXPECT_TRUE(says(message_of(open_history(folder / "h.db", IfMissing::fail)), "update paceline"));
}

TEST(History, OtherFilesAreLeftAlone) {
  const TempFolder folder = temp_folder();
  must(must(Database::open(folder / "other.db")).script("CREATE TABLE theirs (x)"));
  EXPECT_TRUE(says(message_of(open_history(folder / "other.db", IfMissing::create)), "some other program"));
  must(write_file(folder / "text.db", std::string(500, 'x')));
  EXPECT_TRUE(says(message_of(open_history(folder / "text.db", IfMissing::create)), "is no history file"));
}

TEST(History, ASeriesIsInRevisionOrderWithOneValueForEachAndNoCachedCompileTime) {
  const TempFolder folder = temp_folder();
  Database history = must(open_history(folder / "h.db", IfMissing::create));
  must(add_runs(
    history, {run_of("new", 9, 1ms), run_of("old", 2, 4ms), run_of("new", 9, 3ms), run_of("none", 5, 0ms)}));
  EXPECT_EQ(revisions_in(history), (Strings{"old", "none", "new"}));
  const CaseHistory only = must(read_timeline(history, {})).cases.at(0);
  const auto points = series_of(only, Metric::latency);
  ASSERT_EQ(points.size(), 2);
  EXPECT_EQ(std::pair(points[1].moment, points[1].value), std::pair(2U, 2e6));
  EXPECT_TRUE(series_of(only, Metric::compile_time).empty());
}

TEST(History, ListsWithoutAnOrderInterleaveByTheRevisionsThatTheyShare) {
  const TempFolder folder = temp_folder();
  Database history = must(open_history(folder / "h.db", IfMissing::create));
  must(add_runs(history, {run_of("c", 0, 1ms), run_of("f", 0, 1ms)}));
  must(add_runs(history, {run_of("a", 0, 2ms), run_of("b", 0, 2ms), run_of("c", 0, 2ms), run_of("d", 0, 2ms),
                          run_of("e", 0, 2ms), run_of("f", 0, 2ms), run_of("g", 0, 2ms)}));
  EXPECT_EQ(revisions_in(history), (Strings{"a", "b", "c", "d", "e", "f", "g"}));
}

TEST(History, AKernelKeepsItsSeriesWhenItIsRenumberedRenamedOrAway) {
  const std::vector<Strings> runs{{"0_matmul_8x8x8_f32", "1_matmul_8x8x8_f32", "2_softmax_8xf32"},
                                  {"1_matmul_8x8x8_f32", "2_matmul_8x8x8_f32"},
                                  {"1_matmul_like_8x8x8_f32", "3_matmul_like_8x8x8_f32", "2_softmax_8xf32"}};
  const TempFolder folder = temp_folder();
  Database history = must(open_history(folder / "h.db", IfMissing::create));
  for (std::int64_t order = 1; const Strings& names : runs) {
    Record record = run_of(std::to_string(order), order, 1ms);
    for (Duration time = 30us; const std::string& name : names) {
      record.cases[0].kernels.push_back({"main_dispatch_" + name, 1, std::exchange(time, time - 10us)});
    }
    must(add_runs(history, {record}));
    ++order;
  }
  const Timeline timeline = must(read_timeline(history, {.with_kernels = true}));
  std::vector<std::pair<std::string, std::vector<double>>> found;
  for (const KernelSeries& series : kernel_series_of(timeline, timeline.cases.at(0))) {
    found.emplace_back(series.name, std::vector<double>());
    std::ranges::transform(series.points, std::back_inserter(found.back().second), &SeriesPoint::value);
  }
  EXPECT_EQ(found, (decltype(found){{"main_dispatch_1_matmul_like_8x8x8_f32", {3e4, 3e4, 3e4}},
                                    {"main_dispatch_3_matmul_like_8x8x8_f32", {2e4, 2e4, 2e4}},
                                    {"main_dispatch_2_softmax_8xf32", {1e4, 1e4}}}));
}

} // namespace

} // namespace paceline
