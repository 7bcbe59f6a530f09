#include "stages/measure/limits.hpp"
#include "support.hpp"

#include <cmath>

namespace paceline {
namespace {

// Processes of 40 ms whose times scatter by 3% around a median of 1.
std::vector<double> simulate(const StoppingRule& rule, Random& random) {
  return must(
    take_samples(rule, [&]() -> Result<Sample> { return Sample{std::exp(0.03 * gaussian(random)), 40ms}; }));
}

int count_of_status(LimitStatus status, double limit, int runs) {
  Random random(7);
  int count = 0;
  for (int run = 0; run < runs; ++run) {
    count += decide_limit(simulate({.budget = 5s, .limit = limit}, random), limit, 1) == status ? 1 : 0;
  }
  return count;
}

TEST(Order, InterpolatesQuantiles) {
  EXPECT_EQ(quantile({4, 1, 3, 2}, 0.5), 2.5);
  EXPECT_EQ(quantile({4, 1, 3, 2}, 1), 4);
  EXPECT_DOUBLE_EQ(robust_spread(std::vector<double>{1, 2, 3, 4, 100}), 1.4826);
}

TEST(MedianInterval, NeedsSevenSamples) {
  EXPECT_FALSE(median_interval(std::vector<double>{3, 1, 2, 5, 4, 6}));
  const Interval interval = must(median_interval(std::vector<double>{3, 1, 2, 5, 4, 7, 6}));
  EXPECT_EQ(interval.low, 1);
  EXPECT_EQ(interval.high, 7);
}

TEST(MedianInterval, CoversTheTruthAlthoughMeasuringStopsWhenItIsTight) {
  Random random(1);
  int covered = 0;
  for (int run = 0; run < 1000; ++run) {
    const Interval interval = must(median_interval(simulate({.budget = 5s, .width = 0.03}, random)));
    covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
  }
  EXPECT_GE(covered, 950);
}

TEST(Sampling, StopsAtTheBudgetButNotBeforeItCanSayAnything) {
  Random random(1);
  EXPECT_EQ(simulate({.budget = 2s, .width = 0}, random).size(), 50);
  EXPECT_EQ(simulate({.budget = 1ms, .width = 0}, random).size(), 7);
  EXPECT_EQ(simulate({.budget = 1ms, .limit = 0.5, .gates = 50}, random).size(), 14);
}

TEST(Limits, ACaseExactlyAtItsLimitFailsAtMost76Of4000Runs) {
  const int failures = count_of_status(LimitStatus::exceeded, 1, 4000);
  RecordProperty("failures_in_4000", failures);
  EXPECT_LE(failures, 76);
}

TEST(Limits, ACaseClearlyOnOneSideIsDecided) {
  EXPECT_GE(count_of_status(LimitStatus::exceeded, 0.96, 200), 198);
  EXPECT_GE(count_of_status(LimitStatus::within, 1.04, 200), 198);
}

} // namespace
} // namespace paceline
