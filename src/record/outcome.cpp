#include "record/outcome.hpp"

#include "diagnose/signature.hpp"

namespace paceline {
namespace {

ExitCode exit_code_of(const CaseResult& result, bool fail_on_inconclusive) {
  if (result.outcome() == Outcome::fail || result.outcome() == Outcome::xpass ||
      has_gated(result, Verdict::slower) ||
      (fail_on_inconclusive && has_gated(result, Verdict::inconclusive))) {
    return ExitCode::finding;
  }
  // A base that fails is no fault of head's, but one that could not be measured leaves the question open.
  for (const CaseResult* side : {&result, result.base()}) {
    if (side != nullptr && side->outcome() == Outcome::error) {
      return side->failure()->kind == ErrorKind::bad_input ? ExitCode::bad_input
                                                           : ExitCode::could_not_measure;
    }
  }
  const Failure* const of_base = result.base() != nullptr ? result.base()->failure() : nullptr;
  return of_base != nullptr && of_base->stage == Stage::measure ? ExitCode::could_not_measure : ExitCode::ok;
}

bool is_at_one_of(const Failure& failure, const std::vector<Stage>& stages) {
  // Wrong values are a failure to run, as IREE's own test suites see it.
  return stages.empty() || has(stages, failure.stage) ||
         (failure.kind == ErrorKind::mismatch && has(stages, Stage::run));
}

bool compared_nothing(const Record& record) {
  const auto lacks_base = [](const CaseResult& result) {
    return result.base() && result.base()->failure() && !result.base()->latency && !result.failure();
  };
  return std::ranges::any_of(record.cases, lacks_base) &&
         std::ranges::none_of(record.cases, [&](const CaseResult& result) {
           return result.base() && !result.failure() && !lacks_base(result);
         });
}

} // namespace

CaseFailed failed_with(Stage stage, const Error& error) {
  const bool out_of_reach = error.kind == ErrorKind::unavailable || error.kind == ErrorKind::interrupted;
  const bool not_the_model = out_of_reach || error.kind == ErrorKind::disk ||
                             error.kind == ErrorKind::unsupported || error.kind == ErrorKind::bad_input;
  const Failure failure{
    .stage = stage,
    .kind = out_of_reach ? ErrorKind::error : error.kind,
    .signature = error.signature.empty() ? "other: " + scrub(first_line(error.message)) : error.signature,
    .message = error.message,
  };
  return {not_the_model ? CaseFailed::Kind::error : CaseFailed::Kind::unexpected, failure};
}

void apply_expectation(CaseResult& result, const std::vector<Stage>& stages, ListedBy lister) {
  if (result.outcome() == Outcome::pass) {
    // A limit that could not be decided may still be exceeded, so that is no sure pass.
    const bool undecided = std::ranges::any_of(
      result.limits, [](const LimitResult& limit) { return limit.status == LimitStatus::undecided; });
    if (!undecided || !has(stages, Stage::limit)) {
      result.status = CasePassed{CasePassed::Kind::unexpected};
    }
  }
  if (auto* const failed = std::get_if<CaseFailed>(&result.status);
      failed != nullptr && failed->kind == CaseFailed::Kind::unexpected &&
      can_be_expected(failed->failure, lister) && is_at_one_of(failed->failure, stages)) {
    failed->kind = CaseFailed::Kind::expected;
  }
}

void apply_expectation(CaseResult& result, const ExpectedFailure& xfail) {
  result.reason = xfail.reason;
  apply_expectation(result, xfail.stage ? std::vector{*xfail.stage} : std::vector<Stage>(), ListedBy::suite);
}

bool can_be_expected(const Failure& failure, ListedBy lister) {
  return lister == ListedBy::suite ||
         (failure.kind != ErrorKind::timeout && failure.kind != ErrorKind::sanitizer);
}

void mark_flaky(CaseResult& result) {
  if (auto* const failed = std::get_if<CaseFailed>(&result.status)) {
    failed->kind = CaseFailed::Kind::flaky;
  } else {
    result.status = CasePassed{CasePassed::Kind::flaky};
  }
}

void mark_if_flaky(CaseResult& result) {
  if (result.outcome() == Outcome::pass && result.failed_attempts > 0) {
    mark_flaky(result);
  }
}

bool has_gated(const CaseResult& result, Verdict verdict) {
  return std::ranges::any_of(result.compared().metrics, [&](const Comparison& comparison) {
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
