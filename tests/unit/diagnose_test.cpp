#include "base/enum.hpp"
#include "base/json/json.hpp"
#include "diagnose/crash.hpp"
#include "diagnose/diagnose.hpp"
#include "diagnose/pass_log.hpp"
#include "diagnose/sanitizer.hpp"
#include "diagnose/signature.hpp"
#include "support.hpp"

#include <csignal>

namespace paceline {
namespace {

// `ending` is "exit 1" or "SIGSEGV".
ProcessResult finished_with(std::string_view ending) {
  for (int number = 1; number < SIGRTMIN; ++number) {
    if (ending == signal_name(number)) {
      return {.ending = Ending::signalled, .code = number};
    }
  }
  return {.code = must(parse_number<int>(ending.substr(5)))};
}

ProcessResult logged(const std::string& name, std::string_view ending) {
  ProcessResult process = finished_with(ending);
  process.out = read_file(test_data() / "failure-logs" / (name + ".stdout")).value_or("");
  process.err = read_file(test_data() / "failure-logs" / (name + ".stderr")).value_or("");
  return process;
}

TEST(Diagnose, ACrashNamesItsPassAndItsTopFramesIfTheLogHasThem) {
  const auto crash = [](const char* log) {
    return diagnose(logged(log, "SIGSEGV"), ToolFamily::compiler, "iree-compile");
  };
  const Error named = crash("compile-crash-symbolized");
  EXPECT_EQ(named.signature, "SIGSEGV in ConvertTorchToLinalg: ConvertAtenViewOp::getMultiplier < "
                             "ConvertAtenViewOp::matchAndRewrite");
  EXPECT_TRUE(says(named.message, "in ConvertTorchToLinalg"));
  EXPECT_EQ(crash("compile-crash-unsymbolized").signature, "SIGSEGV");
}

TEST(Diagnose, CrashesInTwoPassesHaveTwoCauses) {
  EXPECT_TRUE(have_same_cause("SIGSEGV in A: f < g", "SIGSEGV in A: h"));
  EXPECT_TRUE(have_same_cause("SIGSEGV in A: f < g", "SIGSEGV"));
  EXPECT_FALSE(have_same_cause("SIGSEGV in A: f", "SIGSEGV in B: f"));
  EXPECT_FALSE(have_same_cause("SIGSEGV in A: f", "SIGFPE in A: f"));
}

TEST(Diagnose, ThePassThatFailedIsTheLastBeforeTheError) {
  const std::string log = "// -----// IR Dump Before CSE (cse) //----- //\nmodule\n"
                          "// -----// IR Dump Before TilePass: iree-tile{size=4} //----- //\nmodule\n";
  EXPECT_EQ(last_pass_in(log), "iree-tile");
  EXPECT_EQ(last_pass_in(log + "m.mlir:1:2: error: no\n// -----// IR Dump Before DCE (dce) //----- //\n"),
            "iree-tile");
  EXPECT_EQ(last_pass_in("m.mlir:1:2: error: no\n"), std::nullopt);
}

TEST(Diagnose, EveryRealLogGetsTheKindOfItsClass) {
  const std::map<std::string_view, std::string_view> kinds{{"compile-error", "error"},
                                                           {"runtime-error", "error"},
                                                           {"compiler-crash", "crash"},
                                                           {"runtime-crash", "crash"},
                                                           {"mismatch", "mismatch"},
                                                           {"usage", "bad-input"},
                                                           {"bad-file", "bad-input"},
                                                           {"no-device", "unsupported"},
                                                           {"incompatible", "incompatible"},
                                                           {"out-of-memory", "out-of-memory"},
                                                           {"disk", "disk"}};
  int checked = 0;
  for (const Json& row : expected_rows("failure-logs", "tools")) {
    const std::string name = row["name"].text();
    if (kinds.contains(row["class"].text()) && !row["text_hides_the_cause"].is_true()) {
      const ToolFamily family = name.starts_with("compile") ? ToolFamily::compiler : ToolFamily::runtime;
      const Error error = diagnose(logged(name, row["ending"].text()), family, "tool");
      EXPECT_EQ(name_of(error.kind), kinds.at(row["class"].text())) << name << ": " << error.message;
      ++checked;
    }
  }
  EXPECT_EQ(checked, 72);
}

// In the words of the logs' expected.json.
std::string class_of_sanitized(const ProcessResult& process) {
  const auto findings = find_sanitizer_reports(process.err);
  if (findings.empty()) {
    return "pass";
  }
  const std::string signature = diagnose(process, ToolFamily::runtime, "tool").signature;
  return signature.substr(0, signature.find(':'));
}

TEST(Diagnose, ALinkerThatDiesOfSigbusMetAFullDisk) {
  const auto kind_for = [](int wait_status) {
    const std::string err = fmt::format("Linking failed; escaped command line returned exit code {}:\n\n"
                                        "m.mlir:2:8: error: failed to link executable\n",
                                        wait_status);
    return diagnose({.code = 1, .err = err}, ToolFamily::compiler, "iree-compile").kind;
  };
  EXPECT_EQ(kind_for((128 + SIGBUS) * 256), ErrorKind::disk);
  EXPECT_EQ(kind_for(SIGBUS), ErrorKind::disk);
  EXPECT_EQ(kind_for(256), ErrorKind::error);
}

TEST(Diagnose, EverySanitizerLogGetsItsClass) {
  const Json::Array rows = expected_rows("failure-logs", "sanitizers");
  EXPECT_EQ(rows.size(), 26);
  for (const Json& row : rows) {
    const std::string name = row["name"].text();
    EXPECT_EQ(class_of_sanitized(logged(name, row["ending"].text())), row["class"].text()) << name;
  }
}

TEST(Diagnose, SanitizerReportsWithOneStackCountAsOne) {
  const std::string report = logged("lsan-loaded-library", "exit 1").err;
  const auto findings = find_sanitizer_reports(report + replace_all(report, "0x7f53", "0x7f11"));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].count, 2);
  EXPECT_EQ(findings[0].stack, "driver_lose_block < driver_init < main");
}

TEST(Diagnose, ConformanceFailuresGetTheirListedSignaturesAndAreNeverBadInput) {
  REQUIRE_EXTERNAL_DATA();
  int checked = 0;
  for (const char* file : {"onnx-ops-3.14.0.jsonl", "onnx-ops-3.11.0.jsonl"}) {
    const std::string lines = must(read_file(external_data() / "failure-logs" / file));
    for (const std::string_view line : split_lines(lines)) {
      const Json row = must(parse_json(line));
      ProcessResult process = finished_with(row["signal"].is_null() ? "exit 1" : row["signal"].text());
      process.out = row["stdout"].text();
      process.err = row["stderr"].text();
      const Error error = diagnose(
        process, row["stage"].text() == "compile" ? ToolFamily::compiler : ToolFamily::runtime, "tool");
      EXPECT_EQ(without_stack(error.signature), row["signature"].text()) << row["case"].text();
      EXPECT_NE(error.kind, ErrorKind::bad_input) << error.message;
      ++checked;
    }
  }
  EXPECT_EQ(checked, 257 + 309);
}

TEST(Diagnose, NamesAMismatchOfReleases) {
  EXPECT_EQ(
    diagnose(logged("run-module-314-on-311", "exit 1"), ToolFamily::runtime, "iree-run-module").message,
    "iree-run-module: NOT_FOUND: required module 'hal' version mismatch; have 6 but require 7\n"
    "the module and the runtime come from different IREE releases; use the compiler and the runtime of one "
    "release");
}

TEST(Diagnose, OurOwnLimitsOutrankWhatTheToolPrinted) {
  const ProcessResult process{
    .ending = Ending::timed_out, .err = "x.c:1: INTERNAL; late words", .limits = {3s}};
  const Error error = diagnose(process, ToolFamily::runtime, "tool");
  EXPECT_EQ(error.kind, ErrorKind::timeout);
  EXPECT_EQ(error.signature, "timeout");
  EXPECT_TRUE(says(error.message, "tool did not finish within 3.00 s"));
}

TEST(Diagnose, CopesWithAHugeLineOfBrokenText) {
  const ProcessResult process{.code = 1, .err = "f.mlir:1:1: error: \xFF" + std::string(500000, 'x')};
  const Error error = diagnose(process, ToolFamily::compiler, "tool");
  EXPECT_LT(error.message.size(), 500);
  EXPECT_EQ(error.signature, valid_utf8(error.signature));
}

TEST(Diagnose, ListsTheWarningOfACompileThatSucceeded) {
  const Strings found = compiler_diagnostics(logged("compile-ok-warning", "exit 0").err);
  ASSERT_EQ(found.size(), 1);
  EXPECT_TRUE(says(found[0], "while creating CPU target: Defaulting to targeting a generic CPU"));
}

} // namespace
} // namespace paceline
