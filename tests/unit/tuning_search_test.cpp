#include "experiments/tuning/tuning_search.hpp"
#include "support.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace paceline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Switch switch_named(const std::string& name) {
  return {.flags = {"--" + name},
          .is_for_runtime = name == "caching",
          .chooses_tiling = name.ends_with("tiling"),
          .name = name};
}

Candidate recipe(std::string_view names) {
  Candidate candidate;
  for (const std::string_view name : split(names, '+')) {
    candidate.added.push_back(switch_named(std::string(name)));
  }
  return candidate;
}

// A machine on which each flag multiplies the time by a factor of its own.
struct FakeMachine {
  std::map<std::string, double> factors;
  std::function<Check(const Strings&)> check = [](const Strings&) { return Check(); };
  Strings idle; // they leave the module as it is
  double noise = 0.01;
  std::uint64_t seed = 1;
  std::size_t most_samplings = 1000;
  TuningNotes notes;
  std::size_t broken_sampling = 0; // counting from 1; it fails

  std::vector<Strings> timed;

  double time_of(const Candidate& candidate) {
    double time = 1e6;
    for (const std::string& flag : candidate.flags()) {
      time *= factors.contains(flag) ? factors.at(flag) : 1;
    }
    return time;
  }

  Built built(const Candidate& candidate) const {
    Strings flags = candidate.flags();
    std::erase_if(flags, [&](const std::string& flag) { return has(idle, flag); });
    std::ranges::sort(flags);
    return {"module " + join(flags, " ")};
  }

  Tuning tune(const Strings& starts, const Strings& variations = {}) {
    Random random(seed);
    TuningSearch search{
      .cookbook = {.tilings = {switch_named("a-tiling"), switch_named("b-tiling")},
                   .remedies = {{switch_named("cure"), ""}, {switch_named("stack"), "stack"}}},
      .given = built({}),
      .jobs = 2,
      .notes = notes};
    std::ranges::transform(starts, std::back_inserter(search.cookbook.starts), recipe);
    std::ranges::transform(variations, std::back_inserter(search.cookbook.variations), switch_named);
    search.build = [&](const std::vector<Candidate>& batch, SearchPhase /*phase*/) {
      std::vector<Built> modules(batch.size());
      std::ranges::transform(batch, modules.begin(), std::bind_front(&FakeMachine::built, this));
      return modules;
    };
    search.check = [&](const Candidate& candidate) { return check(candidate.flags()); };
    const auto sampler = [&](const Candidate& candidate) -> Sampler {
      return [&, time = time_of(candidate)] {
        const double spell = random.coin() && random.coin() ? 1 + (6 * noise) : 1; // of a slow machine
        return Sample{time * spell * std::exp(noise * (random.unit() - random.unit())), 50ms};
      };
    };
    search.pairs = [&](const Candidate& candidate, const Candidate& rival, const IsSettled& is_settled) {
      PairedSampler pairs({sampler(rival), sampler(candidate)}, {}, 10s, (seed * 1000) + timed.size());
      pairs.take_pairs_until(is_settled);
      timed.push_back(candidate.flags());
      return timed.size() == broken_sampling ? std::nullopt : std::optional(pairs);
    };
    search.is_out_of_time = [&](SearchPhase /*phase*/) { return timed.size() >= most_samplings; };
    Tuning tuning = search_fastest(search).tuning;
    notes = search.notes;
    return tuning;
  }
};

const Trial& trial_named(const Tuning& tuning, std::string_view name) {
  return tuning.tried.at(
    static_cast<std::size_t>(std::ranges::find(tuning.tried, name, &Trial::name) - tuning.tried.begin()));
}

TEST(TuningSearch, VariesTheBestStartAndCombinesWhatHelps) {
  FakeMachine machine{
    {{"--a", 0.7}, {"--b", 0.5}, {"--c", 0.8}, {"--d", 0.9}, {"--e", 1.5}, {"--caching", 0.9}}};
  const Tuning tuning = machine.tune({"a", "b"}, {"c", "d", "e", "caching"});
  EXPECT_THAT(tuning.flags, ElementsAre("--b", "--c", "--d"));
  EXPECT_THAT(tuning.run_flags, ElementsAre("--caching"));
  const double truth = 0.5 * 0.8 * 0.9 * 0.9;
  EXPECT_TRUE(tuning.low < truth && truth < tuning.high && tuning.complete);
}

TEST(TuningSearch, DropsAClearLoserAfterThreePairs) {
  FakeMachine machine{{{"--slow", 3}}};
  const Tuning tuning = machine.tune({"slow"});
  EXPECT_EQ(std::tuple(tuning.has_winner(), tuning.tried.at(0).pairs, tuning.complete),
            std::tuple(false, 3U, true));
}

TEST(TuningSearch, StripsAFlagThatAddsNothing) {
  FakeMachine machine{{{"--b", 0.5}}};
  const Tuning tuning = machine.tune({"a+b+c"});
  EXPECT_THAT(tuning.flags, ElementsAre("--b"));
  EXPECT_THAT(machine.timed.back(), ElementsAre("--b")) << "what is left is confirmed again";
}

TEST(TuningSearch, CompilesNothingToStripAFlagThatPlainlyHelped) {
  FakeMachine machine{{{"--a", 0.5}, {"--b", 0.5}}};
  const Tuning tuning = machine.tune({"a"}, {"b"});
  EXPECT_EQ(std::tuple(tuning.flags, tuning.compiles), std::tuple(Strings{"--a", "--b"}, 2U));
}

TEST(TuningSearch, NeverTimesAModuleTwice) {
  FakeMachine machine{.factors = {{"--b", 0.5}}, .idle = {"--a", "--c"}};
  const Tuning tuning = machine.tune({"a", "a+b", "b+c"});
  EXPECT_EQ(trial_named(tuning, "a").reason, "gives the same module as the case as given");
  EXPECT_EQ(trial_named(tuning, "b+c").status, TrialStatus::same);
  EXPECT_THAT(tuning.flags, ElementsAre("--b"));
  EXPECT_THAT(machine.timed, ElementsAre(Strings{"--a", "--b"}, Strings{"--a", "--b"}));
}

TEST(TuningSearch, NeitherTimesNorRecommendsWhatIsWrongButTriesItsCure) {
  FakeMachine machine{{{"--fast", 0.2}}};
  machine.check = [](const Strings& flags) {
    return has(flags, "--fast") && !has(flags, "--cure") ? Check{TrialStatus::wrong, "differs", "locate"}
                                                         : Check();
  };
  const Tuning tuning = machine.tune({"fast"});
  EXPECT_THAT(tuning.flags, ElementsAre("--fast", "--cure"));
  const Trial& wrong = trial_named(tuning, "fast");
  EXPECT_EQ(std::tuple(wrong.status, wrong.ratio, wrong.command),
            std::tuple(TrialStatus::wrong, std::nullopt, "locate"));
  EXPECT_FALSE(has(machine.timed, Strings{"--fast"}));
}

TEST(TuningSearch, ALeaderThatIsWrongOnlyNowAndThenMakesWayForTheNextAndIsRemembered) {
  for (const Strings& starts : {Strings{"good", "flaky"}, Strings{"flaky", "good"}}) {
    FakeMachine machine{{{"--good", 0.5}, {"--flaky", 0.2}}};
    machine.check = [calls = 0](const Strings& flags) mutable {
      return has(flags, "--flaky") && ++calls == 3 ? Check{TrialStatus::wrong} : Check();
    };
    EXPECT_THAT(machine.tune(starts).flags, ElementsAre("--good"));
    EXPECT_EQ(trial_named(machine.tune(starts), "flaky").status, TrialStatus::wrong);
  }
}

TEST(TuningSearch, AWinnerThatCrashesWhileItIsStrippedIsNotRecommended) {
  // The samplings are its first look, its confirmation, and then the first look at "a" alone.
  FakeMachine machine{.factors = {{"--a", 0.7}, {"--b", 0.7}}, .broken_sampling = 3};
  machine.check = [&](const Strings& flags) {
    return flags.size() == 2 && machine.timed.size() >= 3 ? Check{TrialStatus::failed} : Check();
  };
  const Tuning tuning = machine.tune({"a+b"});
  EXPECT_EQ(trial_named(tuning, "a+b").status, TrialStatus::failed);
  EXPECT_THAT(tuning.flags, testing::Not(testing::SizeIs(2)));
}

TEST(TuningSearch, AnInterruptLeavesTheLeaderItsFigure) {
  FakeMachine machine{.factors = {{"--a", 0.5}}, .most_samplings = 2, .broken_sampling = 2};
  machine.check = [&](const Strings&) {
    return machine.timed.size() < 2 ? Check() : Check{TrialStatus::untried};
  };
  const Tuning tuning = machine.tune({"a", "b"});
  EXPECT_NEAR(must(trial_named(tuning, "a").ratio), 0.5, 0.05);
  EXPECT_EQ(std::tuple(tuning.has_winner(), trial_named(tuning, "b").status),
            std::tuple(false, TrialStatus::untried));
}

TEST(TuningSearch, NeverRecommendsWhatCouldNotBeChecked) {
  FakeMachine machine{{{"--fast", 0.2}}, [](const Strings&) { return Check{TrialStatus::unchecked}; }};
  const Tuning tuning = machine.tune({"fast"});
  EXPECT_FALSE(tuning.has_winner());
  EXPECT_LT(must(tuning.tried.at(0).ratio), 0.3);
}

TEST(TuningSearch, MendsAFailureByItsMessageOrWithAnotherTiling) {
  FakeMachine machine{{{"--b-tiling", 0.5}, {"--O3", 0.8}}};
  machine.check = [](const Strings& flags) {
    if (has(flags, "--O3") && !has(flags, "--stack")) {
      return Check{TrialStatus::failed, "exceeded stack allocation limit"};
    }
    return has(flags, "--a-tiling") ? Check{TrialStatus::failed, "cannot"} : Check();
  };
  EXPECT_THAT(machine.tune({"a-tiling"}, {"O3"}).flags, ElementsAre("--b-tiling", "--O3", "--stack"));
}

TEST(TuningSearch, AnUnfinishedSearchRecommendsNothingUnconfirmedAndGoesOnFromItsLooks) {
  FakeMachine machine{.factors = {{"--a", 0.5}, {"--c", 0.2}}, .most_samplings = 2};
  const Tuning first = machine.tune({"a", "b", "c"});
  EXPECT_EQ(std::tuple(first.has_winner(), first.complete, first.tried.at(2).status),
            std::tuple(false, false, TrialStatus::untried));
  machine.timed.clear();
  machine.most_samplings = 3;
  const Tuning second = machine.tune({"a", "b", "c"});
  EXPECT_THAT(machine.timed, ElementsAre(Strings{"--c"}, Strings{"--c"}));
  EXPECT_EQ(std::tuple(second.flags, second.complete), std::tuple(Strings{"--c"}, true));
}

TEST(TuningSearch, ALookFromAnEarlierSearchIsNoConfirmation) {
  FakeMachine machine{.notes = {{{"module --a/module ", {.ratio = 0.5, .pairs = 3}}}}};
  const Tuning tuning = machine.tune({"a"});
  EXPECT_EQ(std::tuple(tuning.has_winner(), tuning.tried.at(0).ratio), std::tuple(false, 0.5));
  EXPECT_NEAR(must(tuning.ratio), 1, 0.03);
}

// Noise that is wider than the margin makes false leaders, and so puts the confirmation to the test.
TEST(TuningSearch, WhereNoFlagHelpsItRecommendsOneAtMostFiveTimesInAHundred) {
  constexpr int k_runs = 100;
  int confirmations = 0;
  int recommendations = 0;
  for (std::uint64_t seed = 0; seed < k_runs; ++seed) {
    FakeMachine machine{.noise = 0.3, .seed = seed};
    const Tuning tuning = machine.tune({"a", "b", "c"}, {"d", "e", "caching"});
    confirmations += tuning.ratio ? 1 : 0;
    recommendations += tuning.has_winner() ? 1 : 0;
  }
  RecordProperty("confirmations", confirmations);
  RecordProperty("recommendations", recommendations);
  EXPECT_GT(confirmations, k_runs / 2);
  EXPECT_LE(recommendations, 5);
}

Strings names_of_starts(const Cookbook& cookbook) {
  Strings names;
  for (const Candidate& start : cookbook.starts) {
    Strings own(start.added.size());
    std::ranges::transform(start.added, own.begin(), &Switch::name);
    names.push_back(join(own, "+"));
  }
  return names;
}

Strings flags_of_variations(const RecipeSubject& subject) {
  return Candidate{.added = cookbook_for(subject, {}).variations}.flags();
}

RecipeSubject subject_with(const std::string& driver, const std::string& kernel) {
  return {.model = {driver, {"main_dispatch_0_" + kernel}}};
}

TEST(Recipes, FollowTheKernelsAndTheDriver) {
  const auto starts = [](const char* driver, const char* kernel) {
    return names_of_starts(cookbook_for(subject_with(driver, kernel), {}));
  };
  EXPECT_THAT(starts("local-task", "matmul_8x8x8_f32"), ElementsAre("global-tiling"));
  EXPECT_THAT(starts("local-sync", "conv_8x8_f32"),
              ElementsAre("channels-last", "channels-last+opt-tiling", "im2col+global-tiling",
                          "channels-last+im2col+early-tiling"));
  EXPECT_THAT(starts("local-sync", "elementwise_8_f32"), IsEmpty());
  EXPECT_THAT(starts("hip", "matmul_8x8x8_f32"), testing::Contains("O3+waves+prefetch"));
}

TEST(Recipes, AreSpelledAsTheCompilersHelpHasThem) {
  RecipeSubject old = subject_with("local-sync", "conv_8x8_f32");
  old.compiler_help = "  --iree-opt-data-tiling  - text\n  --iree-preprocessing-pass-pipeline=<string>";
  const Cookbook cookbook = cookbook_for(old, {});
  EXPECT_THAT(names_of_starts(cookbook),
              ElementsAre("channels-last", "channels-last+opt-tiling", "im2col+global-tiling"));
  EXPECT_THAT(cookbook.starts.at(2).flags(),
              ElementsAre(testing::HasSubstr("img2col"), "--iree-opt-data-tiling"));
  EXPECT_THAT(flags_of_variations(old), testing::Contains("--iree-opt-data-tiling=false"));
  EXPECT_THAT(flags_of_variations(old), testing::Not(testing::Contains("--iree-opt-level=O3")));
}

TEST(Recipes, TradeAccuracyOnlyOnRequest) {
  const auto demotes = testing::Contains(testing::HasSubstr("demote"));
  for (const char* driver : {"local-sync", "cuda"}) {
    RecipeSubject subject = subject_with(driver, "matmul_8x8x8_f32");
    EXPECT_THAT(flags_of_variations(subject), testing::Not(demotes));
    subject.trades_accuracy = true;
    EXPECT_THAT(flags_of_variations(subject), demotes);
  }
}

TEST(Recipes, TurnOffTheCasesOwnTilingAndLeaveItsAllocatorAlone) {
  RecipeSubject subject = subject_with("local-sync", "matmul_8x8x8_f32");
  subject.flags = {.compile = {"--iree-opt-experimental-early-data-tiling"},
                   .run = {"--device_allocator=debug"}};
  EXPECT_THAT(
    cookbook_for(subject, {}).starts.at(0).flags(),
    ElementsAre("--iree-global-opt-data-tiling", "--iree-opt-experimental-early-data-tiling=false"));
  EXPECT_THAT(flags_of_variations(subject), testing::Not(testing::Contains("--device_allocator=caching")));
}

TEST(Recipes, ForACompiledModuleAreThoseOfTheRuntime) {
  RecipeSubject subject = subject_with("local-sync", "conv_8x8_f32");
  subject.model.is_compiled = true;
  EXPECT_THAT(cookbook_for(subject, {"--own"}).starts, IsEmpty());
  EXPECT_THAT(flags_of_variations(subject), ElementsAre("--device_allocator=caching"));
}

} // namespace
} // namespace paceline
