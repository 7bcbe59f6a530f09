#include "fake_lab.hpp"
#include "workflows/bisect.hpp"

namespace paceline {
namespace {

// Versions are named by their position.
Bisection bisect_runtimes(const std::vector<FakeRuntime>& runtimes) {
  FakeLab lab;
  BisectRequest request{.settings = {.metric = Metric::latency}};
  std::map<std::string, Toolchain> toolchains;
  for (const FakeRuntime& runtime : runtimes) {
    const CaseStart start = lab.case_on("add", runtime);
    request.spec = start.spec;
    request.versions.push_back(std::to_string(toolchains.size()));
    toolchains[request.versions.back()] = start.toolchain;
  }
  request.toolchain_of = [&](const std::string& version) {
    return Result<Toolchain>(toolchains.at(version));
  };
  Record record;
  must(bisect_case(request, lab.env(), record, lab.sink()));
  return must(record.bisect);
}

TEST(BisectWorkflow, NamesTheFirstVersionThatIsSlowerOrWrong) {
  for (const FakeRuntime& bad : {FakeRuntime{.latency = 2ms}, FakeRuntime{.answer = "4"}}) {
    const Bisection found = bisect_runtimes({{}, {}, {}, bad, bad, bad, bad});
    ASSERT_EQ(found.changes.size(), 1);
    EXPECT_EQ(found.changes[0].before, "2");
    EXPECT_EQ(found.changes[0].after, "3");
  }
}

TEST(BisectWorkflow, NamesNoVersionIfTheLastIsNoWorse) {
  EXPECT_TRUE(bisect_runtimes({{}, {}, {}, {}}).changes.empty());
}

} // namespace
} // namespace paceline
