#include "record/bundle.hpp"
#include "record/comparison.hpp"
#include "record/merge.hpp"
#include "record/outcome.hpp"
#include "record/reading.hpp"
#include "record/record_json.hpp"
#include "support.hpp"

namespace paceline {
namespace {

CaseResult failed(ErrorKind kind, Stage stage = Stage::run) {
  return {.status = failed_with(stage, {kind, "message"})};
}

ExitCode exit_code(std::vector<CaseResult> cases) {
  return exit_code_of(Record{.complete = true, .cases = std::move(cases)});
}

Outcome expecting(Stage stage, CaseResult result) {
  apply_expectation(result, ExpectedFailure{stage});
  return result.outcome();
}

TEST(Merge, MovesEveryFileThatACaseNames) {
  CaseResult result;
  result.repro = "repro/a";
  result.explanation.emplace().kernel_benchmark = "repro/a/kernel";
  const CaseResult moved = moved_below(result, "part1");
  EXPECT_EQ(moved.repro, "part1/repro/a");
  EXPECT_EQ(moved.explanation.value_or(Explanation()).kernel_benchmark, "part1/repro/a/kernel");
}

TEST(ExitCode, AFindingOutranksBadInputWhichOutranksTheMachine) {
  const CaseResult crash = failed(ErrorKind::crash);
  const CaseResult typo = failed(ErrorKind::bad_input);
  const CaseResult no_gpu = failed(ErrorKind::unsupported);
  EXPECT_EQ(exit_code({{}}), ExitCode::ok);
  EXPECT_EQ(exit_code({no_gpu, {}}), ExitCode::could_not_measure);
  EXPECT_EQ(exit_code({no_gpu, typo}), ExitCode::bad_input);
  EXPECT_EQ(exit_code({typo, crash, no_gpu}), ExitCode::finding);
  EXPECT_EQ(exit_code_of(Record{.complete = false}), ExitCode::could_not_measure);
}

TEST(Expectation, CoversOnlyItsStageAndNeverAFaultOfTheMachine) {
  EXPECT_EQ(expecting(Stage::compile, failed(ErrorKind::crash, Stage::compile)), Outcome::xfail);
  EXPECT_EQ(expecting(Stage::compile, failed(ErrorKind::crash, Stage::run)), Outcome::fail);
  EXPECT_EQ(expecting(Stage::compile, failed(ErrorKind::disk, Stage::compile)), Outcome::error);
  EXPECT_EQ(expecting(Stage::compile, failed(ErrorKind::bad_input, Stage::compile)), Outcome::error);
  EXPECT_EQ(expecting(Stage::run, failed(ErrorKind::mismatch, Stage::verify)), Outcome::xfail);
  EXPECT_EQ(expecting(Stage::run, failed(ErrorKind::crash, Stage::verify)), Outcome::fail);
  EXPECT_EQ(expecting(Stage::compile, {}), Outcome::xpass);
}

TEST(Expectation, NeverCoversAHangOrASanitizersFinding) {
  for (const ErrorKind kind : {ErrorKind::timeout, ErrorKind::sanitizer}) {
    EXPECT_EQ(expecting(Stage::run, failed(kind)), Outcome::fail);
  }
}

TEST(RecordJson, EveryOutcomeComesBackAsItWasStored) {
  for (const std::string& name : names_of<Outcome>()) {
    EXPECT_EQ(name_of(outcome_of(status_of(must(parse_enum<Outcome>(name)), Failure()))), name);
  }
}

TEST(RecordJson, AnUnknownCommandIsReadAsRunWithAWarning) {
  const Record record =
    must(record_from_json(must(parse_json(R"({"format": 1, "command": "mine", "cases": []})"))));
  EXPECT_EQ(record.command, RecordKind::run);
  EXPECT_TRUE(says(record.warnings.at(0), "mine"));
}

TEST(StoredComparison, SaysWhereACaseIsPairedWithOneOfAnotherName) {
  const auto record_of = [](const std::string& model) {
    const paceline::Setup setup{.driver = "local-task"};
    return Record{
      .cases = {{.id = model + "/O1/local", .setup = setup}, {.id = model + "/O2/local", .setup = setup}}};
  };
  const auto warnings = [&](const std::string& head) {
    return must(compare_records(record_of("old"), record_of(head), {}, {})).cases.at(1).warnings;
  };
  EXPECT_TRUE(says(warnings("new").at(0), "old/O2/local"));
  EXPECT_TRUE(warnings("old").empty());
}

TEST(StoredComparison, AMetricThatIsNotStoredIsAnErrorEvenIfTheBaseFailedItsOwnRun) {
  CaseResult unexpected_pass;
  apply_expectation(unexpected_pass, ExpectedFailure{Stage::run});
  for (CaseResult base : {CaseResult(), failed(ErrorKind::exceeded, Stage::limit), unexpected_pass}) {
    base.id = "model";
    for (const Metric metric : {Metric::kernel_time, Metric::dispatch_count}) {
      const Record record = must(compare_records(
        {.complete = true, .cases = {base}}, {.complete = true, .cases = {{.id = "model"}}}, {metric}, {}));
      EXPECT_EQ(exit_code_of(record), ExitCode::bad_input)
        << name_of(base.outcome()) << " " << name_of(metric);
    }
  }
}

TEST(StoredComparison, AMetricThatIsNotStoredIsAnErrorIfEitherSideIsFlaky) {
  const Record steady{.complete = true, .cases = {{.id = "model"}}};
  Record flaky = steady;
  mark_flaky(flaky.cases.front());
  for (const Metric metric : {Metric::kernel_time, Metric::dispatch_count}) {
    EXPECT_EQ(exit_code_of(must(compare_records(flaky, steady, {metric}, {}))), ExitCode::bad_input);
    EXPECT_EQ(exit_code_of(must(compare_records(steady, flaky, {metric}, {}))), ExitCode::bad_input);
  }
}

TEST(Bundle, AnAddressThatSshWouldTakeAsAnOptionIsRefused) {
  const TempFolder folder = temp_folder();
  Bundle bundle = must(read_bundle(test_data() / "../releases/0.1.0/bundle"));
  bundle.cases.front().device.transport = {.kind = TransportKind::ssh, .address = {"-v"}};
  must(write_file(folder / k_bundle_file, must(bundle_to_text(bundle))));
  EXPECT_TRUE(says(message_of(read_bundle(folder.path())), "`ssh` of the device local"));
}

TEST(RecordJson, SurvivesWritingAndReading) {
  Record record{.command = RecordKind::run,
                .cases = {failed(ErrorKind::timeout), {.id = "a/b/c", .kernels = {{"k", 2, 5ns}}}}};
  record.cases[1].latency = estimate_of(std::vector<double>{1, 2, 3, 4, 5, 6, 7});
  const std::string text = record_to_json(record).dump();
  EXPECT_TRUE(says(text, R"("samples_ns": [1, 2, 3, 4, 5, 6, 7])"));
  EXPECT_EQ(record_to_json(must(record_from_json(must(parse_json(text))))).dump(), text);
}

TEST(RecordJson, AWrongValueIsNamedByItsPath) {
  const auto record = record_from_json(
    must(parse_json(R"({"format": 1, "command": "run", "cases": [{}, {"latency": {"median_ns": "5"}}]})")));
  EXPECT_EQ(message_of(record), ".cases[1].latency.median_ns must be a number");
}

TEST(RecordJson, ALargeRecordIsReadACaseAtATime) {
  Record record{.complete = true, .warnings = {"after the cases"}};
  for (int i = 0; i < 65; ++i) {
    // Its text holds what ends a case, and must stay text.
    record.cases.push_back({.id = std::to_string(i), .warnings = {std::string(1'000'000, 'x') + "\n    }"}});
  }
  const TempFolder folder = temp_folder();
  const std::string text = record_to_text(record);
  must(write_file(folder / "whole.json", text));
  EXPECT_TRUE(record_to_text(must(must(read_large_record(folder / "whole.json")))) == text);
  must(write_file(folder / "cut.json", text.substr(0, text.size() - 500'000)));
  EXPECT_FALSE(read_record(folder / "cut.json"));
}

} // namespace
} // namespace paceline
