#include "experiments/flag_search.hpp"
#include "support.hpp"

namespace paceline {
namespace {

// A compiler whose module is the flags that act on it.
struct FakeCompiler {
  std::function<double(const Strings&)> restored = [](const Strings&) { return 0; };
  std::function<double(const Strings&)> seems_restored; // at first sight
  Strings idle;
  Strings unknown;
  std::size_t most_builds = 1000;
  double doubt = 0.1;

  Strings built;
  Strings screened;
  std::vector<std::size_t> left;

  Explanation search(const Strings& switches, const Strings& differing = {}) {
    FlagSearch search{.differing = differing, .head = {""}, .jobs = 2};
    std::ranges::for_each(switches, [&](const std::string& flag) { search.switches.push_back({{flag}}); });
    search.build = [&](const std::vector<Candidate>& batch) {
      std::vector<Built> modules;
      for (const Candidate& candidate : batch) {
        built.push_back(candidate.description());
        Strings flags = candidate.flags();
        std::erase_if(flags, [&](const std::string& flag) { return has(idle, flag); });
        const bool is_refused = std::ranges::find_first_of(flags, unknown) != flags.end();
        modules.push_back(is_refused ? Built{.is_unusable = true} : Built{join(flags, " ")});
      }
      return modules;
    };
    search.screen = [&](const Candidate& candidate) {
      screened.push_back(candidate.description());
      return Screening{(seems_restored ? seems_restored : restored)(candidate.flags())};
    };
    search.confirm = [&](const Candidate& candidate) {
      const double share = restored(candidate.flags());
      return Share{share, {share - doubt, share + doubt}};
    };
    search.is_out_of_time = [&] { return built.size() > most_builds; };
    search.on_tried = [&](const Experiment& /*experiment*/, std::size_t count) { left.push_back(count); };
    return search_flags(search);
  }
};

TEST(FlagSearch, StopsAtTheFirstFlagThatRestoresMost) {
  FakeCompiler compiler{.restored = [](const Strings& flags) { return has(flags, "--b") ? 0.95 : 0; }};
  const Explanation found = compiler.search({"--a", "--b", "--c", "--d"});
  EXPECT_EQ(std::tuple(found.flags, found.restored, found.undo, found.untried),
            std::tuple(Strings{"--b"}, 0.95, false, 0U));
  EXPECT_EQ(compiler.built, (Strings{"--a", "--b"}));
  EXPECT_EQ(compiler.left, (std::vector<std::size_t>{3, 2}));
}

TEST(FlagSearch, AShareThatFreshPairsDoNotConfirmIsNeverShownAndDoesNotEndTheSearch) {
  FakeCompiler compiler{.restored = [](const Strings& flags) { return flags == Strings{"--c"} ? 0.9 : 0; },
                        .seems_restored = [](const Strings&) { return 0.9; }};
  const Explanation found = compiler.search({"--a", "--b", "--c"});
  EXPECT_EQ(found.flags, Strings{"--c"});
  for (const Experiment& experiment : found.tried) {
    EXPECT_EQ(experiment.restored.has_value(), experiment.change == "--c") << experiment.change;
  }
}

TEST(FlagSearch, AVagueShareCountsAsTheLeastThatItMayBe) {
  const auto restored = [](const Strings&) { return 0.875; };
  EXPECT_EQ((FakeCompiler{.restored = restored, .doubt = 0.25}.search({"--a"}).restored), 0.625);
  EXPECT_EQ((FakeCompiler{.restored = restored, .doubt = 0.5}.search({"--a"}).flags), Strings());
}

TEST(FlagSearch, FindsAPairOfWhichOneHarmsAloneAndTheOtherIsIdle) {
  FakeCompiler compiler{
    .restored = [](const Strings& flags) { return flags == Strings{"--im2col", "--tiling"} ? 1 : -1; }};
  EXPECT_EQ(compiler.search({"--im2col", "--x", "--tiling"}).flags, (Strings{"--im2col", "--tiling"}));
}

TEST(FlagSearch, MeasuresNoModuleTwiceAndPairsNoFlagsThatCannotAct) {
  FakeCompiler compiler{.idle = {"--idle1", "--idle2"}, .unknown = {"--new"}};
  const Explanation found = compiler.search({"--idle1", "--a", "--new", "--idle2"});
  EXPECT_EQ(compiler.built, (Strings{"--idle1", "--a", "--new", "--idle2", "--idle1 --a", "--a --idle2"}));
  EXPECT_EQ(compiler.screened, (Strings{"--a", "--new"}));
  EXPECT_EQ(std::pair(found.flags, found.restored), std::pair(Strings(), std::optional<double>()));
}

TEST(FlagSearch, UndoesTheFewestFlagsThatDoItTogether) {
  FakeCompiler compiler{
    .restored = [](const Strings& flags) { return has(flags, "--a") && has(flags, "--c") ? 1 : 0; }};
  const Explanation found = compiler.search({"--x"}, {"--a", "--b", "--c", "--d"});
  EXPECT_EQ(std::pair(found.flags, found.undo), std::pair(Strings{"--a", "--c"}, true));
  EXPECT_FALSE(has(compiler.built, "--x"));
}

TEST(FlagSearch, KeepsWhatItKnowsWhenTimeRunsOutAndCountsTheRest) {
  FakeCompiler compiler{.restored = [](const Strings& flags) { return has(flags, "--a") ? 0.6 : 0; },
                        .most_builds = 2};
  const Explanation found = compiler.search({"--a", "--b", "--c", "--d", "--e"});
  EXPECT_EQ(std::tuple(found.flags, found.tried.size(), compiler.built.size()),
            std::tuple(Strings{"--a"}, 2U, 4U));
  EXPECT_EQ(found.untried, 3 + 1); // the other flags, and the one pair that is known to be worth trying
}

bool offers(const SwitchSubject& subject, std::string_view part) {
  return std::ranges::any_of(switches_for(subject),
                             [&](const Switch& one) { return contains(join(one.flags, " "), part); });
}

TEST(Switches, OnlyThoseThatCanMatterAreOffered) {
  const SwitchSubject sums{.driver = "local-task", .kernels = {"conv_dispatch_0_elementwise_8_f32"}};
  EXPECT_FALSE(offers(sums, "im2col") || offers(sums, "tiling") || offers(sums, "rocm"));
  EXPECT_TRUE(offers(sums, "fuse-multi-use=false") && offers(sums, "caching"));
  const SwitchSubject convolves{.driver = "local-sync", .kernels = {"main_dispatch_0_conv_8x8x3x3_f32"}};
  EXPECT_TRUE(offers(convolves, "channels-last") && offers(convolves, "global-opt-data-tiling"));
  EXPECT_TRUE(offers({.driver = "hip://0"}, "rocm") && offers({.driver = "hip://0"}, "im2col"));
  EXPECT_FALSE(offers({.driver = "hip://0"}, "llvmcpu"));
  EXPECT_EQ(switches_for({.driver = "local-task", .is_compiled = true}).size(), 1);
  EXPECT_FALSE(offers({.driver = "local-task", .runs = false}, "caching"));
}

TEST(Switches, TwoWaysOfTilingAreNeverPaired) {
  const std::vector<Switch> all = switches_for({.driver = "local-task"});
  const auto named = [&](const std::string& flag) {
    return *std::ranges::find(all, Strings{flag}, &Switch::flags);
  };
  EXPECT_FALSE(can_pair(named("--iree-opt-data-tiling"), named("--iree-global-opt-data-tiling")));
  EXPECT_TRUE(can_pair(named("--iree-opt-data-tiling"), named("--iree-opt-level=O3")));
}

} // namespace
} // namespace paceline
