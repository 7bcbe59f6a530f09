#include "base/text.hpp"
#include "stats/paired_sampler.hpp"
#include "support.hpp"

#include <cmath>

namespace paceline {
namespace {

using Noise = std::function<double(Random&)>; // of one process, as a log

std::map<std::string, Noise> kinds_of_noise() {
  return {
    {"normal", [](Random& random) { return 0.01 * gaussian(random); }},
    {"drift and order",
     [level = 0.0, is_second = true](Random& random) mutable {
       level = (0.95 * level) + (0.004 * gaussian(random));
       is_second = !is_second;
       return level + (is_second ? 0.01 : 0) + (0.005 * gaussian(random));
     }},
    {"two modes", [](Random& random) { return (random.coin() ? 0.026 : 0) + (0.003 * gaussian(random)); }},
    {"outliers",
     [](Random& random) { return (random.unit() < 0.1 ? random.unit() : 0) + (0.01 * gaussian(random)); }},
  };
}

// Both sides draw from one stream of processes, in the order in which the sampler asks.
PairedTest play(const std::function<Sample()>& process, double factor, std::size_t comparisons,
                Duration budget, std::uint64_t seed) {
  const auto side = [&](double scale) {
    return [&process, scale] {
      const Sample sample = process();
      return Sample{scale * sample.value, sample.cost};
    };
  };
  PairedSampler pairs({side(1), side(factor)}, {.comparisons = comparisons}, budget, seed);
  pairs.take_pairs_until([](const PairedTest& test) { return test.verdict() != Verdict::inconclusive; });
  return pairs.test();
}

using Tally = std::map<Verdict, int>;

Tally simulate_pairs(Noise noise, double factor, std::size_t comparisons, int runs) {
  Random random(11);
  Tally tally;
  for (int run = 0; run < runs; ++run) {
    ++tally[play([&] { return Sample{std::exp(noise(random)), 1s}; }, factor, comparisons, 120s,
                 random.next())
              .verdict()];
  }
  return tally;
}

TEST(PairedTest, UnchangedCodeIsTheSameAndRaisesNoAlarmAmongFiftyCases) {
  for (const auto& [name, noise] : kinds_of_noise()) {
    Tally tally = simulate_pairs(noise, 1, 50, 2000);
    EXPECT_LE(tally[Verdict::slower] + tally[Verdict::faster], 2) << name; // 5% / 50
    EXPECT_GE(tally[Verdict::same], 1960) << name;
  }
}

TEST(PairedTest, AChangeOfJustTheThresholdIsSlowerAtMostOnceInForty) {
  for (const auto& [name, noise] : kinds_of_noise()) {
    EXPECT_LE(simulate_pairs(noise, 1.01, 1, 2000)[Verdict::slower], 50) << name;
  }
}

TEST(PairedTest, AChangeOfJustTheMarginIsTheSameAtMostOnceInForty) {
  for (const auto& [name, noise] : kinds_of_noise()) {
    const int missed = simulate_pairs(noise, 1.03, 50, 2000)[Verdict::same];
    RecordProperty(name, missed);
    EXPECT_LE(missed, 50) << name;
  }
}

TEST(PairedTest, FivePercentIsFoundInBothDirections) {
  for (const auto& [name, noise] : kinds_of_noise()) {
    EXPECT_GE(simulate_pairs(noise, 1.05, 50, 500)[Verdict::slower], 490) << name;
    EXPECT_GE(simulate_pairs(noise, 1 / 1.05, 50, 500)[Verdict::faster], 490) << name;
  }
}

TEST(PairedTest, TheIntervalCoversTheTrueRatioHoweverSamplingStops) {
  Random random(2);
  int covered = 0;
  for (int run = 0; run < 1000; ++run) {
    const PairedTest test =
      play([&] { return Sample{std::exp(0.03 * gaussian(random)), 1s}; }, 1.04, 1, 120s, random.next());
    const Interval interval = test.interval().value_or(Interval{0, 9});
    covered += interval.low <= 1.04 && interval.high >= 1.04 ? 1 : 0;
  }
  EXPECT_GE(covered, 950);
}

TEST(PairedTest, SixPairsSayNothingAndSevenCan) {
  PairedTest test;
  for (int pair = 0; pair < 7; ++pair) {
    EXPECT_EQ(test.verdict(), Verdict::inconclusive);
    test.add(1, 60);
  }
  EXPECT_EQ(test.verdict(), Verdict::slower);
}

constexpr int k_replays = 300;

// From a random place on, in the order in which they were recorded.
Tally replay(const std::string& name, double factor) {
  std::vector<Sample> processes;
  const std::string table = must(read_file(test_data() / "noise" / (name + ".csv")));
  for (const std::string_view line : split_lines(table)) {
    const auto cells = split(line, ',');
    for (std::size_t side = 0; side < 2 && parse_number<double>(cells[0]); ++side) {
      processes.push_back(
        {must(parse_number<double>(cells[side])), from_ns(must(parse_number<double>(cells[2])) * 1e9 / 2)});
    }
  }
  Random random(4);
  Tally tally;
  for (int run = 0; run < k_replays; ++run) {
    std::uint64_t next = 2 * (random.next() % processes.size());
    ++tally[play([&] { return processes[next++ % processes.size()]; }, factor, 1, 10s, random.next())
              .verdict()];
  }
  return tally;
}

TEST(PairedTest, RealNoiseGivesFewFalseVerdicts) {
  for (const char* name : {"local-sync", "local-sync-short", "local-sync-long", "local-sync-busy",
                           "local-task", "local-task-short"}) {
    Tally tally = replay(name, 1);
    RecordProperty(name, fmt::format("{} false, {} same", tally[Verdict::slower] + tally[Verdict::faster],
                                     tally[Verdict::same]));
    EXPECT_LE(tally[Verdict::slower] + tally[Verdict::faster], k_replays / 20) << name;
    const int missed = replay(name, 1.03)[Verdict::same];
    RecordProperty(fmt::format("{}-missed", name), missed);
    EXPECT_LE(missed, k_replays / 40) << name;
  }
}

TEST(PairedTest, ShortRealProcessesReachVerdicts) {
  EXPECT_GE(replay("local-sync-short", 1)[Verdict::same], 290);
  EXPECT_GE(replay("local-sync-short", 1.03)[Verdict::slower], 285);
  EXPECT_GE(replay("local-task", 1.1)[Verdict::slower], 290);
}

} // namespace

} // namespace paceline
