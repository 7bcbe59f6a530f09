#include "base/json/fields.hpp"
#include "base/json/json5.hpp"
#include "stats/steps.hpp"
#include "support.hpp"

namespace paceline {
namespace {

TEST(Steps, AllLabelledStepsOfGoperfAreFound) {
  REQUIRE_EXTERNAL_DATA();
  int found = 0;
  int reported = 0;
  for (const fs::path& file : list_folder(external_data() / "history/goperf")) {
    const Json json = file.extension() == ".json" ? must(read_json_file(file)) : Json();
    const Json::Array& points = json["series"].items();
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(),
                           [](const Json& point) { return must(point["v"].number()); });
    const std::vector<Step> steps = find_steps(values);
    reported += static_cast<int>(steps.size());
    for (const Json& label : json["expect"].items()) {
      const auto place = std::ranges::find_if(
                           points, [&](const Json& point) { return point["i"].number() >= label.number(); }) -
                         points.begin();
      found += std::ranges::any_of(steps,
                                   [&](const Step& step) {
                                     return std::abs(static_cast<std::ptrdiff_t>(step.at) - place) <= 5;
                                   })
                 ? 1
                 : 0;
    }
  }
  RecordProperty("extra", reported - found);
  EXPECT_EQ(found, 11);
  EXPECT_LE(reported - found, 5);
}

using Places = std::vector<std::size_t>;

// Each value has an interval that reaches so many times as far in both directions.
Places steps_within(const std::vector<double>& values, double reach) {
  std::vector<std::optional<Interval>> intervals(values.size());
  std::ranges::transform(values, intervals.begin(),
                         [&](double value) { return Interval{value / reach, value * reach}; });
  Places places;
  std::ranges::transform(find_steps(values, intervals), std::back_inserter(places), &Step::at);
  return places;
}

TEST(Steps, ACliffNeedsNoLongLevelsIfTheIntervalsAreFarApart) {
  EXPECT_EQ(steps_within({3.4, 3.2, 3.5, 3.3, 3.6, 35}, 1.05), Places{5});
  EXPECT_EQ(steps_within({3.4, 35, 33, 36, 34, 35}, 1.05), Places{1});
  EXPECT_EQ(steps_within({3.4, 3.2, 210, 323, 3.9, 4.1}, 1.05), (Places{2, 4}));
  EXPECT_EQ(steps_within({3.4, 3.2, 3.5, 3.3, 3.6, 35}, 2), Places());
  EXPECT_EQ(steps_within({3.4, 3.2, 3.5, 7, 3.6, 3.4}, 1.05), Places());
  EXPECT_EQ(steps_within({0, 0, 0, 0, 0, 0, 0, 3, 3, 0}, 1), (Places{7, 9}));
}

TEST(Steps, FlatSeriesRaiseNoAlertAndEveryStepOfFivePercentIsFound) {
  Random random(9);
  std::size_t alerts = 0;
  int found = 0;
  for (const NoiseKind kind : k_noise_kinds) {
    for (int round = 0; round < 100; ++round) {
      std::vector<double> values = flat_series(kind, 200, random);
      alerts += find_steps(values).size();
      std::for_each(values.begin() + 120, values.end(), [](double& value) { value *= 1.05; });
      found += std::ranges::any_of(find_steps(values),
                                   [](const Step& step) { return step.at >= 115 && step.at <= 125; })
                 ? 1
                 : 0;
    }
  }
  RecordProperty("alerts", static_cast<int>(alerts));
  RecordProperty("found", found);
  EXPECT_EQ(alerts, 0);
  EXPECT_EQ(found, 400);
}

TEST(Steps, AShortHistoryShowsAHugeStepAndItsCure) {
  const auto steps = find_steps(std::vector{3.4, 3.2, 3.5, 3.3, 210.0, 208.0, 242.0, 223.0, 3.9, 3.9, 4.1});
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(std::pair(steps[0].at, steps[1].at), (std::pair<std::size_t, std::size_t>(4, 8)));
  EXPECT_NEAR(steps[0].ratio, 64.6, 0.1);
}

TEST(Steps, OneStrayPointDoesNotHideAHugeStep) {
  const auto steps = find_steps(std::vector{1.30, 1.25, 1.18, 1.55, 1.23, 1.24, 1.25, 1.28, 1.53, 1.49,
                                            1.27, 1.39, 1.47, 1.32, 1.22, 1.24, 1.26, 1.41, 1.23, 1.44,
                                            1.25, 1.23, 6.07, 9.19, 5.92, 6.69, 7.50, 10.6, 1.25});
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].at, 22);
}

TEST(Steps, DoNotDependOnTheUnit) {
  Random random(10);
  for (int round = 0; round < 50; ++round) {
    std::vector<double> values = flat_series(NoiseKind::normal, 60, random);
    std::for_each(values.begin() + 30, values.end(), [](double& value) { value *= 0.8; });
    std::vector<double> scaled = values;
    std::ranges::for_each(scaled, [](double& value) { value *= 1e9; });
    ASSERT_EQ(find_steps(values).at(0).at, find_steps(scaled).at(0).at);
    ASSERT_NEAR(find_steps(scaled).at(0).ratio, 0.8, 0.02);
  }
}

// A repeat is drawn as the next run would be, so it shares a drift with the first measurement.
TEST(HistoryLimit, FailsAtMostTwentyOf72000UnchangedRuns) {
  Random random(9);
  int failures = 0;
  for (const NoiseKind kind : k_noise_kinds) {
    int runs = 0;
    int caught = 0;
    for (int round = 0; round < 100; ++round) {
      const std::vector<double> values = flat_series(kind, 200 + k_repeats_of_suspect, random);
      for (std::size_t run = k_fewest_runs_for_limit; run < 200; ++run, ++runs) {
        const double limit = must(limit_from(std::span(values).first(run)));
        const double least = std::ranges::min(std::span(values).subspan(run, 1 + k_repeats_of_suspect));
        failures += least > limit ? 1 : 0;
        caught += 1.15 * least > limit ? 1 : 0;
      }
    }
    RecordProperty(fmt::format("caught{}", static_cast<int>(kind)), caught);
    EXPECT_EQ(runs, 72'000 / 4);
    EXPECT_GE(caught, runs * 95 / 100);
  }
  RecordProperty("failures", failures);
  EXPECT_LE(failures, 20);
}

} // namespace

} // namespace paceline
