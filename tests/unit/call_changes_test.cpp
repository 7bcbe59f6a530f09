#include "base/enum.hpp"
#include "stats/shift.hpp"
#include "support.hpp"
#include "trace/call_changes.hpp"

#include <cmath>
#include <numbers>

namespace paceline {
namespace {

constexpr std::size_t k_kernels = 32;

// A model on a host that slows whole processes, each kernel a little, and now and then one kernel a lot.
class NoisyHost {
public:
  explicit NoisyHost(std::uint64_t seed, double of_process = 0.12)
    : m_random(seed), m_of_process(of_process) {}

  CallProfile profile(const std::function<double(std::size_t kernel)>& work, Duration copies = 0ns) {
    const double speed = noise(m_of_process);
    CallProfile taken;
    Duration call{};
    for (std::size_t i = 0; i < k_kernels; ++i) {
      const double stall = m_random.unit() < 0.02 ? 50 : 1;
      const Duration time = from_ns(1e4 * static_cast<double>(i + 2) * work(i) * speed * noise(0.03) * stall);
      taken.kernels.push_back({fmt::format("main_dispatch_{0}_matmul_8x8x{0}_f32", i), 1, time});
      call += time;
    }
    taken.overhead[Overhead::copy] = from_ns(to_ns(copies) * noise(0.05));
    taken.overhead[Overhead::other] = from_ns(5e4 * noise(0.2));
    taken.call = call + taken.overhead.total();
    return taken;
  }

  // As a comparison does it: it looks after each pair, and stops as soon as it may.
  CallChanges compare(const std::function<double(std::size_t)>& heads_work, Duration heads_copies = 0ns) {
    std::vector<CallProfile> base;
    std::vector<CallProfile> head;
    CallChanges changes;
    while (!changes.is_explained() && changes.pairs < 30) {
      base.push_back(profile([](std::size_t) { return 1; }));
      head.push_back(profile(heads_work, heads_copies));
      changes = changes_between(base, head, 0.01);
    }
    return changes;
  }

private:
  double noise(double spread) {
    const double radius = std::sqrt(-2 * std::log(1 - m_random.unit()));
    return std::exp(spread * radius * std::cos(2 * std::numbers::pi * m_random.unit()));
  }

  Random m_random;
  double m_of_process;
};

Strings certain_in(const CallChanges& changes) {
  Strings names;
  for (const OverheadChange& change : changes.overhead) {
    append(names, change.certain ? Strings{std::string(name_of(change.what))} : Strings());
  }
  for (const KernelChange& change : changes.kernels) {
    append(names, change.certain ? change.head : Strings());
  }
  return names;
}

TEST(Shift, TheReachIsThatOfStudentsTables) {
  EXPECT_NEAR(reach_for(0.05, 3), 4.303, 1e-3);
  EXPECT_NEAR(reach_for(0.001, 4), 12.924, 1e-3);
  EXPECT_NEAR(reach_for(0.01, 10), 4.032, 1e-3); // four are trimmed, which leaves 5 degrees of freedom
  EXPECT_NEAR(reach_for(0.05, 35), 2.086, 1e-3);
}

TEST(Shift, OneWildValueInFiveMovesNothing) {
  const Shift tame = shift_of({1, 2, 3, 4, 5}, 0);
  const Shift wild = shift_of({1, 2, 3, 4, 5000}, 0);
  EXPECT_EQ(std::pair(wild.centre, wild.error), std::pair(3.0, tame.error));
}

TEST(CallChanges, AnUnchangedModelHardlyEverHasACertainChange) {
  NoisyHost host(1);
  int alarms = 0;
  for (int run = 0; run < 100; ++run) {
    alarms += certain_in(host.compare([](std::size_t) { return 1; })).empty() ? 0 : 1;
  }
  EXPECT_LE(alarms, 2);
}

TEST(CallChanges, TheOneKernelWithMoreWorkIsNamedAlone) {
  NoisyHost host(2);
  int found = 0;
  for (std::size_t run = 0; run < 100; ++run) {
    const std::size_t changed = run % k_kernels;
    const CallChanges changes = host.compare([&](std::size_t kernel) { return kernel == changed ? 1.2 : 1; });
    found +=
      certain_in(changes) == Strings{fmt::format("main_dispatch_{0}_matmul_8x8x{0}_f32", changed)} ? 1 : 0;
  }
  EXPECT_GE(found, 95);
}

TEST(CallChanges, AKernelThatStaysWhileAllOthersSlowDownIsNotNamed) {
  const Strings names =
    certain_in(NoisyHost(3).compare([](std::size_t kernel) { return kernel == 20 ? 1 : 2; }));
  EXPECT_GT(names.size(), 20);
  EXPECT_FALSE(has(names, "main_dispatch_20_matmul_8x8x20_f32"));
}

TEST(CallChanges, ANewCopyIsTheCauseAndItsSideEffectsAreNot) {
  const CallChanges changes = NoisyHost(4, 0.01).compare([](std::size_t) { return 1.3; }, 20ms);
  EXPECT_EQ(certain_in(changes), Strings{"copy"});
  EXPECT_LE(changes.pairs, 5);
  const OverheadChange& copies = changes.overhead.front();
  EXPECT_TRUE(copies.low > 0ms && copies.low < 20ms && copies.high > 20ms);
}

TEST(CallChanges, WhatIsGoneHasTheIntervalOfWhatIsNewMirrored) {
  NoisyHost host(7);
  std::vector<CallProfile> without;
  std::vector<CallProfile> with;
  for (int pair = 0; pair < 5; ++pair) {
    without.push_back(host.profile([](std::size_t) { return 1; }));
    with.push_back(host.profile([](std::size_t) { return 1; }, 20ms));
  }
  const OverheadChange added = changes_between(without, with, 0.01).overhead.front();
  const OverheadChange gone = changes_between(with, without, 0.01).overhead.back();
  EXPECT_NEAR(to_ns(must(gone.low)), -to_ns(must(added.high)), 10);
  EXPECT_GT(must(gone.high) - must(gone.low), 500us);
}

TEST(CallChanges, AKernelThatTouchesTheNewMemoryIsNoCause) {
  const auto work = [](std::size_t kernel) { return kernel == 0 ? 200 : 1; }; // 4 ms more
  EXPECT_EQ(certain_in(NoisyHost(8, 0.01).compare(work, 20ms)), Strings{"copy"});
}

TEST(CallChanges, ManySmallGainsAreNoCauseOfALoss) {
  EXPECT_EQ(certain_in(NoisyHost(9, 0.01).compare([](std::size_t) { return 0.5; }, 4ms)), Strings{"copy"});
}

TEST(CallChanges, SmallChangesAreNamedIfTogetherTheyOutweighTheLargest) {
  EXPECT_GT(certain_in(NoisyHost(6, 0.01).compare([](std::size_t) { return 2; }, 3ms)).size(), 15);
}

TEST(CallChanges, NothingIsCertainFromFewerThanThreePairs) {
  NoisyHost host(5);
  const std::vector base(2, host.profile([](std::size_t) { return 1; }));
  const std::vector head(2, host.profile([](std::size_t) { return 100; }));
  EXPECT_EQ(certain_in(changes_between(base, head, 0.01)), Strings());
  EXPECT_EQ(changes_between(base[0], head[0]).kernels.front().low, std::nullopt);
}

TEST(CallChanges, CopiesAreNotNewJustBecauseOneSideCanTellThemFromFills) {
  CallProfile base;
  CallProfile head;
  base.overhead[Overhead::copy_or_fill] = head.overhead[Overhead::copy] = 1ms;
  for (const OverheadChange& change : changes_between(base, head).overhead) {
    EXPECT_EQ(change.delta, 0ns) << name_of(change.what);
  }
}

} // namespace
} // namespace paceline
