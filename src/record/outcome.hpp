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

// The kind is `error` if the failure says nothing about the model, such as a full disk, or else `unexpected`.
CaseFailed failed_with(Stage stage, const Error& error);

// Whether a failure can be an xfail. As in IREE's own harness, a timeout cannot. Nor can a sanitizer finding,
// which is not the failure that was listed.
bool can_be_expected(const Failure& failure);

// For a case that is listed to fail at one of `stages`, or anywhere if there are none. Such a failure becomes
// `xfail`, and a pass becomes `xpass`.
void apply_expectation(CaseResult& result, const std::vector<Stage>& stages);
void apply_expectation(CaseResult& result, const ExpectedFailure& xfail);

// For a case whose attempts did not agree.
void mark_flaky(CaseResult& result);
// Turns a pass that took more than one attempt into `flaky`.
void mark_if_flaky(CaseResult& result);

// Whether the case failed unexpectedly at a stage where some of its operations may be the cause.
bool has_fault_to_locate(const CaseResult& result);

// Whether a comparison that decides the exit code has this verdict.
bool has_gated(const CaseResult& result, Verdict verdict);

// Whether both sides of a comparison worked.
bool is_compared(const CaseResult& result);

// The exit code and every report's verdict are derived only from Objection and Shortfall.

// The reason why one case is not a success, most severe first.
enum class Objection : std::uint8_t {
  failed,
  slower,
  unexpected_pass,
  inconclusive,
  unchecked,
  unmeasured,
  base_unmeasured,
  none
};
Objection objection_to(const CaseResult& result, const Record& record);
bool is_finding(Objection objection);

// Whether the record is a finished bisection. Its failing cases are the changes that it was asked to find, so
// they do not affect the exit code.
bool has_done_its_job(const Record& record);

// The reason why a record as a whole is not a success.
enum class Shortfall : std::uint8_t { incomplete, nothing_compared, all_skipped, nothing_located, none };
constexpr auto enum_names(Shortfall /*tag*/) {
  return std::array{"the run is incomplete", "nothing was compared", "nothing was run",
                    "no change was located", ""};
}
Shortfall shortfall_of(const Record& record);

ExitCode exit_code_of(const Error& error);
// Among cases, a finding outranks bad input, which outranks a fault of the machine.
ExitCode exit_code_of(const Record& record);

} // namespace paceline
