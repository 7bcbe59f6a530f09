#include "fake_lab.hpp"
#include "workflows/compare.hpp"

namespace paceline {
namespace {

CaseResult compare_alone(FakeLab& lab, const StartPair& pair) {
  compare_cases({.cases = {pair}, .settings = {.metrics = {Metric::latency}}}, lab.env(), lab.sink());
  return lab.results().at(0);
}

Comparison latency_verdict(const FakeRuntime& base, const FakeRuntime& head) {
  FakeLab lab;
  return compare_alone(lab, {lab.case_on("add", base), lab.case_on("add", head)}).compared().metrics.at(0);
}

TEST(CompareWorkflow, TellsSlowerFromFasterFromSame) {
  const Comparison slower = latency_verdict({.latency = 1ms}, {.latency = 2ms});
  EXPECT_EQ(slower.verdict, Verdict::slower);
  EXPECT_NEAR(slower.ratio, 2, 1e-9);
  EXPECT_EQ(latency_verdict({.latency = 2ms}, {.latency = 1ms}).verdict, Verdict::faster);

  const Comparison same = latency_verdict({}, {});
  EXPECT_EQ(same.verdict, Verdict::same);
  EXPECT_EQ(same.basis, Basis::sampled);
}

TEST(CompareWorkflow, DoesNotMeasureIdenticalSides) {
  FakeLab lab;
  const CaseStart start = lab.case_on("add");
  EXPECT_EQ(compare_alone(lab, {start, start}).compared().metrics.at(0).basis, Basis::identical);
  EXPECT_EQ(lab.count_commands("--benchmark_repetitions"), 0);
}

TEST(CompareWorkflow, HoldsHeadToBasesOutputWhereNoneIsExpected) {
  FakeLab lab;
  CaseStart base = lab.case_on("add");
  CaseStart head = lab.case_on("add", {.answer = "4"});
  base.spec.model.expected = head.spec.model.expected = {};
  const CaseResult result = compare_alone(lab, {base, head});
  EXPECT_EQ(result.verification.status, VerificationStatus::mismatch);
  EXPECT_EQ(result.verification.reference, "base");
  EXPECT_EQ(lab.count_commands("--benchmark_repetitions"), 0);
}

TEST(CompareWorkflow, GivesNoVerdictOnTimeIfBaseCrashes) {
  FakeLab lab;
  const CaseResult result =
    compare_alone(lab, {lab.case_on("add", {.failing_tool = "iree-run-module"}), lab.case_on("add")});
  ASSERT_NE(result.base(), nullptr);
  EXPECT_EQ(result.base()->outcome(), Outcome::fail);
  EXPECT_EQ(std::ranges::count(result.compared().metrics, Metric::latency, &Comparison::metric), 0);
}

TEST(CompareWorkflow, ChecksAnAddedCaseAndDoesNotRunARemovedOne) {
  FakeLab lab;
  compare_cases({.cases = {{.head = lab.case_on("new", {.answer = "4"})}, {.base = lab.case_on("old")}}},
                lab.env(), lab.sink());
  EXPECT_EQ(lab.results().at(0).compared().pairing, Pairing::added);
  EXPECT_EQ(lab.results().at(0).outcome(), Outcome::fail);
  EXPECT_EQ(lab.results().at(1).compared().pairing, Pairing::removed);
  EXPECT_EQ(lab.count_commands("--module="), 1);
}

} // namespace
} // namespace paceline
