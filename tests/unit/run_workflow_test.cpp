#include "fake_lab.hpp"
#include "workflows/run.hpp"

namespace paceline {
namespace {

CaseResult run_alone(FakeLab& lab, const CaseStart& start) {
  run_cases({.cases = {start}}, lab.env(), lab.sink());
  return lab.results().at(0);
}

Failure failure_of(const CaseResult& result) {
  return must(result.failure() != nullptr ? std::optional(*result.failure()) : std::nullopt);
}

TEST(RunWorkflow, ChecksTheOutputAndReportsTheDevicesTime) {
  FakeLab lab;
  const CaseResult result = run_alone(lab, lab.case_on("add", {.latency = 7ms}));
  EXPECT_EQ(result.outcome(), Outcome::pass);
  EXPECT_EQ(result.verification.status, VerificationStatus::match);
  EXPECT_EQ(must(result.latency).median, 7ms);
  EXPECT_EQ(result.machine, "the host");
}

TEST(RunWorkflow, DoesNotTimeAWrongOutput) {
  FakeLab lab;
  const CaseResult result = run_alone(lab, lab.case_on("add", {.answer = "4"}));
  EXPECT_EQ(failure_of(result).stage, Stage::verify);
  EXPECT_EQ(failure_of(result).kind, ErrorKind::mismatch);
  EXPECT_FALSE(result.latency);
  EXPECT_EQ(lab.count_commands("--benchmark_out"), 0);
}

TEST(RunWorkflow, ChargesACrashToItsStageAndGoesOnWithTheOtherCases) {
  FakeLab lab;
  run_cases({.cases = {lab.case_on("a", {.failing_tool = "iree-run-module"}),
                       lab.case_on("b", {.failing_tool = "iree-benchmark-module"}), lab.case_on("c")}},
            lab.env(), lab.sink());
  EXPECT_EQ(failure_of(lab.results().at(0)).stage, Stage::run);
  EXPECT_EQ(failure_of(lab.results().at(1)).stage, Stage::measure);
  EXPECT_EQ(failure_of(lab.results().at(1)).kind, ErrorKind::crash);
  EXPECT_EQ(lab.results().at(2).outcome(), Outcome::pass);
}

TEST(RunWorkflow, HoldsACaseToItsLimit) {
  for (const auto& [latency, outcome] : {std::pair(1ms, Outcome::pass), {3ms, Outcome::fail}}) {
    FakeLab lab;
    CaseStart start = lab.case_on("add", {.latency = latency});
    start.spec.limits = {{Metric::latency, to_ns(2ms)}};
    EXPECT_EQ(run_alone(lab, start).outcome(), outcome);
  }
}

TEST(RunWorkflow, AnExpectedFailureCoversOnlyItsOwnStage) {
  const auto outcome_with = [](const FakeRuntime& runtime) {
    FakeLab lab;
    CaseStart start = lab.case_on("add", runtime);
    start.spec.xfail = ExpectedFailure{Stage::verify, "known"};
    return run_alone(lab, start).outcome();
  };
  EXPECT_EQ(outcome_with({.answer = "4"}), Outcome::xfail);
  EXPECT_EQ(outcome_with({.failing_tool = "iree-run-module"}), Outcome::fail);
  EXPECT_EQ(outcome_with({}), Outcome::xpass);
}

TEST(RunWorkflow, RunsNothingForASkippedCase) {
  FakeLab lab;
  CaseStart start = lab.case_on("add");
  start.spec.skip = "not today";
  EXPECT_EQ(run_alone(lab, start).outcome(), Outcome::skip);
  EXPECT_TRUE(lab.commands().empty());
}

TEST(RunWorkflow, LabelsARemoteCaseWithTheMachineThatRanIt) {
  FakeLab lab;
  CaseStart start = lab.case_on("add");
  start.spec.device.transport = {.kind = TransportKind::ssh, .address = {"board"}};
  EXPECT_EQ(run_alone(lab, start).machine, "board CPU, 4 cores");
}

TEST(RunWorkflow, UsesTheFallbackWhereTheDeviceIsAnother) {
  FakeLab lab;
  CaseStart start = lab.case_on("add");
  start.spec.fallback = std::make_shared<const Case>(start.spec);
  start.spec.device.name = "special";
  start.spec.device.expect = "Some GPU";
  const CaseResult result = run_alone(lab, start);
  EXPECT_EQ(result.id, "add/generic/special");
  EXPECT_EQ(result.measured_on, "add/generic/local");
  EXPECT_EQ(result.outcome(), Outcome::pass);
}

TEST(RunWorkflow, RunsNoToolOnADeviceWhosePreparationFailed) {
  FakeLab lab;
  CaseStart start = lab.case_on("add");
  start.spec.device.before = {"false"};
  EXPECT_EQ(run_alone(lab, start).outcome(), Outcome::error);
  EXPECT_EQ(lab.count_commands("iree-"), 0);
}

TEST(RunWorkflow, AReproHasTheEnvironmentAndPinningOfTheRealRun) {
  FakeLab lab;
  CaseStart start = lab.case_on("add", {.answer = "4"});
  start.spec.device.transport = {.env = {{"TUNING", "on"}, {"PATH", "/opt/bin"}}, .cores = {0}};
  const CaseResult result = run_alone(lab, start);
  const std::string script = must(read_file(lab.env().out.path() / must(result.repro) / "repro.sh"));
  EXPECT_EQ(lab.count_commands("--task_topology_cpu_ids=0"), 1);
  EXPECT_TRUE(says(script, "--task_topology_cpu_ids=0"));
  EXPECT_TRUE(says(script, "TUNING=on"));
  EXPECT_FALSE(says(script, "/opt/bin")); // it would hide the tools
}

TEST(RunWorkflow, NamesTheCallEvenIfItsInputsAreRefused) {
  FakeLab lab;
  CaseStart start = lab.case_on("add");
  start.spec.model.inputs.pop_back();
  const CaseResult result = run_alone(lab, start);
  EXPECT_EQ(failure_of(result).kind, ErrorKind::bad_input);
  EXPECT_EQ(result.setup.function, "add");
  EXPECT_EQ(result.setup.inputs, Strings{"4xf32=1"});
}

} // namespace
} // namespace paceline
