#pragma once

// The rules that turn failures into outcomes, and outcomes into exit codes.

#include "plan/case.hpp"
#include "record/record.hpp"

namespace paceline {

enum class ExitCode : std::uint8_t {
  ok = 0,
  finding = 1,
  bad_input = 2,
  could_not_measure = 3,
  nothing_selected = 4
};

// It is an `error` if it says nothing about the model, and else a `fail`.
CaseFailed failed_with(Stage stage, const Error& error);

// Who lists a case as failing. As in IREE's own harness, a conformance config can only skip a hang, and a
// sanitizer's finding is not the failure that it lists.
enum class ListedBy : std::uint8_t { suite, conformance_config };

bool can_be_expected(const Failure& failure, ListedBy lister);

// For a case that is listed to fail at one of `stages`, or anywhere if there are none. Such a failure becomes
// `xfail`, and a pass becomes `xpass`.
void apply_expectation(CaseResult& result, const std::vector<Stage>& stages, ListedBy lister);
void apply_expectation(CaseResult& result, const ExpectedFailure& xfail);

// For a case whose attempts did not agree.
void mark_flaky(CaseResult& result);
// Turns a pass that took more than one attempt into `flaky`.
void mark_if_flaky(CaseResult& result);

// Whether a comparison that decides the exit code has this verdict.
bool has_gated(const CaseResult& result, Verdict verdict);

ExitCode exit_code_of(const Error& error);
// Among cases, a finding outranks bad input, which outranks a fault of the machine.
ExitCode exit_code_of(const Record& record);

} // namespace paceline
