#include "record/outcome.hpp"

#include "diagnose/signature.hpp"

namespace paceline {
namespace {

ExitCode exit_code_of(const CaseResult& result, bool fail_on_inconclusive) {
  if (result.outcome == Outcome::fail || result.outcome == Outcome::xpass ||
      has_gated(result, Verdict::slower) ||
      (fail_on_inconclusive && has_gated(result, Verdict::inconclusive))) {
    return ExitCode::finding;
  }
  // A base that fails is no fault of head's, but one that could not be measured leaves the question open.
  for (const CaseResult* side : {&result, result.base.get()}) {
    if (side != nullptr && side->outcome == Outcome::error) {
      return side->failure.value_or(Failure()).kind == ErrorKind::bad_input ? ExitCode::bad_input
                                                                            : ExitCode::could_not_measure;
    }
  }
  const bool base_broke_off = result.base && result.base->failure.value_or(Failure()).stage == Stage::measure;
  return base_broke_off ? ExitCode::could_not_measure : ExitCode::ok;
}

bool compared_nothing(const Record& record) {
  const auto lacks_base = [](const CaseResult& result) {
    return result.base && result.base->failure && !result.base->latency && !result.failure;
  };
  return std::ranges::any_of(record.cases, lacks_base) &&
         std::ranges::none_of(record.cases, [&](const CaseResult& result) {
           return result.base && !result.failure && !lacks_base(result);
         });
}

} // namespace

void set_failure(CaseResult& result, Stage stage, const Error& error) {
  const bool out_of_reach = error.kind == ErrorKind::unavailable || error.kind == ErrorKind::interrupted;
  const bool not_the_model = out_of_reach || error.kind == ErrorKind::disk ||
                             error.kind == ErrorKind::unsupported || error.kind == ErrorKind::bad_input;
  result.outcome = not_the_model ? Outcome::error : Outcome::fail;
  result.failure = Failure{
    .stage = stage,
    .kind = out_of_reach ? ErrorKind::error : error.kind,
    .signature = error.signature.empty() ? "other: " + scrub(first_line(error.message)) : error.signature,
    .message = error.message,
  };
}

void apply_expectation(CaseResult& result, const ExpectedFailure& xfail) {
  result.reason = xfail.reason;
  if (result.outcome == Outcome::pass) {
    // A limit that could not be decided may still be exceeded, so that is no sure pass.
    const bool undecided = std::ranges::any_of(
      result.limits, [](const LimitResult& limit) { return limit.status == LimitStatus::undecided; });
    result.outcome = undecided && xfail.stage == Stage::limit ? Outcome::pass : Outcome::xpass;
    return;
  }
  if (result.outcome != Outcome::fail || !result.failure) {
    return;
  }
  // Wrong values are a failure to run, as IREE's own test suites see it.
  const bool has_wrong_values = result.failure->kind == ErrorKind::mismatch;
  if (!xfail.stage || xfail.stage == result.failure->stage ||
      (xfail.stage == Stage::run && has_wrong_values)) {
    result.outcome = Outcome::xfail;
  }
}

bool can_be_expected(const Failure& failure) {
  return failure.kind != ErrorKind::timeout && failure.kind != ErrorKind::sanitizer;
}

void mark_if_flaky(CaseResult& result) {
  if (result.outcome == Outcome::pass && result.failed_attempts > 0) {
    result.outcome = Outcome::flaky;
  }
}

bool has_gated(const CaseResult& result, Verdict verdict) {
  return std::ranges::any_of(result.comparisons, [&](const Comparison& comparison) {
    return comparison.gated && comparison.verdict == verdict;
  });
}

ExitCode exit_code_of(const Error& error) {
  if (error.kind == ErrorKind::nothing_selected) {
    return ExitCode::nothing_selected;
  }
  return error.kind == ErrorKind::bad_input ? ExitCode::bad_input : ExitCode::could_not_measure;
}

ExitCode exit_code_of(const Record& record) {
  if (record.bisect && record.complete) { // finding a change is its job
    return record.bisect->changes.empty() ? ExitCode::nothing_selected : ExitCode::ok;
  }
  ExitCode code = ExitCode::ok;
  for (const CaseResult& result : record.cases) {
    if (const ExitCode own = exit_code_of(result, record.fail_on_inconclusive);
        own != ExitCode::ok && (code == ExitCode::ok || own < code)) {
      code = own;
    }
  }
  return code == ExitCode::ok && (!record.complete || compared_nothing(record)) ? ExitCode::could_not_measure
                                                                                : code;
}

} // namespace paceline
