#pragma once

// The rules that turn failures into outcomes, and outcomes into exit codes.

#include "record/record.hpp"

namespace paceline {

enum class ExitCode : std::uint8_t {
  ok = 0,
  finding = 1,
  bad_input = 2,
  could_not_measure = 3,
  nothing_selected = 4
};

// Records `error` as the case's failure. It is an `error` if it says nothing about the model, else a `fail`.
void set_failure(CaseResult& result, Stage stage, const Error& error);

// Turns a failure at the expected stage into `xfail`, and a pass into `xpass`.
void apply_expectation(CaseResult& result, const ExpectedFailure& xfail);

// In a conformance config, a hang can only be skipped, and a sanitizer's finding is not what was listed.
bool can_be_expected(const Failure& failure);

// Turns a pass that took more than one attempt into `flaky`.
void mark_if_flaky(CaseResult& result);

// Whether a comparison that decides the exit code has this verdict.
bool has_gated(const CaseResult& result, Verdict verdict);

ExitCode exit_code_of(const Error& error);
// Among cases, a finding outranks bad input, which outranks a fault of the machine.
ExitCode exit_code_of(const Record& record);

} // namespace paceline
