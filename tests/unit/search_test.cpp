#include "experiments/version_search.hpp"
#include "support.hpp"

#include <cmath>

namespace paceline {
namespace {

// A device whose processes take 30 ms, differ by 3%, drift, and are now and then disturbed.
class StandIn {
public:
  StandIn(std::uint64_t seed, std::function<double(std::size_t)> time_of)
    : m_random(seed), m_time_of(std::move(time_of)) {}

  Search search(std::size_t versions) {
    Search search{.metric = Metric::latency, .budget = 10s, .seed = m_random.next()};
    for (std::size_t version = 0; version < versions; ++version) {
      search.versions.push_back(std::to_string(version));
    }
    search.state_of = [this](std::size_t version) { return states[version]; };
    search.samplers_of = [this](std::size_t base, std::size_t head) {
      ++duels;
      return Samplers{sampler(base), sampler(head)};
    };
    return search;
  }

  std::map<std::size_t, VersionState> states;
  int duels = 0;

private:
  Sampler sampler(std::size_t version) {
    return [this, version] {
      m_drift = (0.95 * m_drift) + (0.01 * gaussian(m_random));
      const double disturbance = m_random.unit() < 0.05 ? m_random.unit() : 0;
      return Sample{m_time_of(version) * std::exp(m_drift + disturbance + (0.03 * gaussian(m_random))), 30ms};
    };
  }

  Random m_random;
  std::function<double(std::size_t)> m_time_of;
  double m_drift = 0;
};

auto step_at(std::size_t culprit, double factor = 1.1) {
  return [=](std::size_t version) { return version >= culprit ? factor : 1; };
}

VersionState broken(const char* signature) {
  return {VersionState::Kind::broken, signature, signature};
}

TEST(Bisect, ATenPercentStepAmong64VersionsIsLocated) {
  Random random(1);
  int located = 0;
  int wrong = 0;
  for (int run = 0; run < 100; ++run) {
    const std::size_t culprit = 1 + (random.next() % 63);
    StandIn device(random.next(), step_at(culprit));
    Search search = device.search(64);
    for (const BisectChange& change : bisect_versions(search).changes) {
      const bool names_it = change.after == std::to_string(culprit);
      located += names_it && change.untested.empty() ? 1 : 0;
      wrong += names_it || has(change.untested, std::to_string(culprit)) ? 0 : 1;
    }
  }
  RecordProperty("located", located);
  RecordProperty("wrong", wrong);
  EXPECT_EQ(located, 100);
  EXPECT_EQ(wrong, 0);
}

TEST(Bisect, GoodEndsNameNoOneButAScanFindsBothChanges) {
  StandIn device(2, [](std::size_t version) { return version == 3 || version == 4 ? 2 : 1; });
  Search search = device.search(8);
  EXPECT_TRUE(bisect_versions(search).changes.empty());
  const auto changes = scan_versions(search).changes;
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(std::pair(changes[0].after, changes[0].what), std::pair(std::string("3"), ChangeKind::slower));
  EXPECT_EQ(std::pair(changes[1].after, changes[1].what), std::pair(std::string("5"), ChangeKind::faster));
}

TEST(Bisect, AVersionThatCannotBeInstalledIsSkippedAndMayLeaveARange) {
  for (const std::size_t culprit : {10U, 32U}) {
    StandIn device(3, step_at(culprit));
    device.states[31] = {VersionState::Kind::unusable, "fetch", "no wheel"};
    Search search = device.search(64);
    const Bisection found = bisect_versions(search);
    ASSERT_EQ(found.changes.size(), 1);
    EXPECT_EQ(found.changes[0].after, std::to_string(culprit));
    EXPECT_EQ(found.changes[0].untested, culprit == 32 ? Strings{"31"} : Strings{});
    EXPECT_EQ(std::ranges::find(found.steps, "31", &BisectStep::version)->reason, "no wheel");
  }
}

TEST(Bisect, AnotherFailureIsNotTheOneThatIsSought) {
  StandIn device(4, step_at(99));
  device.states = {{3, broken("other")}, {4, broken("other")}, {6, broken("sought")}, {7, broken("sought")}};
  Search search = device.search(8);
  const auto changes = bisect_versions(search).changes;
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(std::tuple(changes[0].before, changes[0].after, changes[0].what),
            std::tuple("5", "6", ChangeKind::broken));
  EXPECT_EQ(device.duels, 0);
}

TEST(Bisect, EndsThatRefuseOneLineInOtherWordsAreNoChange) {
  StandIn device(5, step_at(99));
  for (const auto& [version, words] : {std::pair(0U, "unknown op"), {1U, "custom op is unknown"}}) {
    device.states[version] = {
      .kind = VersionState::Kind::broken, .signature = words, .line = "3", .could_not_parse = true};
  }
  Search search = device.search(2);
  EXPECT_TRUE(bisect_versions(search).changes.empty());
  EXPECT_TRUE(scan_versions(search).changes.empty());
}

TEST(Bisect, AVersionThatFailsWhileItIsMeasuredIsNotCalledGood) {
  StandIn device(6, step_at(2));
  Search search = device.search(4);
  search.samplers_of = [&](std::size_t /*base*/, std::size_t head) {
    device.states[head] = broken("crash");
    return std::nullopt;
  };
  const BisectStep last = bisect_versions(search).steps.back();
  EXPECT_EQ(std::pair(last.mark, last.reason),
            std::pair(Mark::skipped, std::string("3 cannot be measured: crash")));
}

TEST(Bisect, BetweenTwoBrokenEndsAVersionThatWorksIsGood) {
  StandIn device(7, step_at(99));
  device.states = {{0, broken("old")}, {6, broken("new")}, {7, broken("new")}};
  Search search = device.search(8);
  EXPECT_EQ(bisect_versions(search).changes.at(0).before, "5");
}

TEST(Bisect, AFixIsFoundIfOnlyTheFirstEndFails) {
  StandIn device(8, step_at(99));
  device.states = {{0, broken("old")}, {1, broken("old")}, {2, broken("old")}};
  Search search = device.search(8);
  const BisectChange change = bisect_versions(search).changes.at(0);
  EXPECT_EQ(std::tuple(change.before, change.after, change.what), std::tuple("2", "3", ChangeKind::fixed));
}

TEST(Bisect, OneDispatchMoreIsLocated) {
  StandIn device(9, step_at(99));
  Search search = device.search(8);
  search.metric = Metric::dispatch_count;
  const auto count_of_version = [](std::size_t version) -> Sampler {
    return [version] { return Sample{version >= 5 ? 201.0 : 200.0}; };
  };
  search.samplers_of = [&](std::size_t base, std::size_t head) {
    return Samplers{count_of_version(base), count_of_version(head)};
  };
  EXPECT_EQ(bisect_versions(search).changes.at(0).after, "5");
}

TEST(Bisect, ADecisionIsTakenOverOnlyIfBothVersionsAreUnchanged) {
  std::size_t culprit = 1;
  StandIn device(10, [&](std::size_t version) { return version >= culprit ? 2 : 1; });
  Search search = device.search(4);
  search.fingerprint_of = [&](std::size_t version) { return version >= culprit ? "slow" : "fast"; };
  EXPECT_EQ(bisect_versions(search).changes.at(0).after, "1");
  culprit = 3;
  EXPECT_EQ(bisect_versions(search).changes.at(0).after, "3");
}

TEST(Bisect, AnInterruptedSearchResumesWithoutMeasuringAgain) {
  StandIn device(5, step_at(41));
  Search first = device.search(64);
  Search second = device.search(64);
  first.on_decision = [&] {
    if (first.decided.size() == 4) {
      second.decided = first.decided;
    }
  };
  bisect_versions(first);
  const int all_duels = std::exchange(device.duels, 0);
  EXPECT_EQ(bisect_versions(second).changes.at(0).after, "41");
  EXPECT_EQ(device.duels, all_duels - 4);
}

} // namespace

} // namespace paceline
