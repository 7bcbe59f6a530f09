#include "record/outcome.hpp"

#include "diagnose/signature.hpp"

namespace paceline {
namespace {

ExitCode exit_code_of(const CaseResult& result, Objection objection) {
  if (objection == Objection::none) {
    return ExitCode::ok;
  }
  if (is_finding(objection)) {
    return ExitCode::finding;
  }
  const CaseResult& side = objection == Objection::unmeasured ? result : *result.base();
  return side.failure()->kind == ErrorKind::bad_input ? ExitCode::bad_input : ExitCode::could_not_measure;
}

bool has_passed(const CaseResult& result) {
  return result.outcome() == Outcome::pass || result.outcome() == Outcome::flaky;
}

bool is_at_one_of(const Failure& failure, const std::vector<Stage>& stages) {
  // Wrong values are a failure to run, as IREE's own test suites see it.
  return stages.empty() || has(stages, failure.stage) ||
         (failure.kind == ErrorKind::mismatch && has(stages, Stage::run));
}

bool compared_nothing(const Record& record) {
  // A shard may well get nothing but new cases.
  const auto lacks_base = [&](const CaseResult& result) {
    return has_passed(result) && (result.base() != nullptr || !record.shard);
  };
  return record.command == RecordKind::compare && std::ranges::any_of(record.cases, lacks_base) &&
         std::ranges::none_of(record.cases, is_compared);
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

void apply_expectation(CaseResult& result, const std::vector<Stage>& stages) {
  if (result.outcome() == Outcome::pass) {
    // A limit that could not be decided may still be exceeded, so that is no sure pass.
    const bool undecided = std::ranges::any_of(
      result.limits, [](const LimitResult& limit) { return limit.status == LimitStatus::undecided; });
    if (!undecided || !has(stages, Stage::limit)) {
      result.status = CasePassed{CasePassed::Kind::unexpected};
    }
  }
  if (auto* const failed = std::get_if<CaseFailed>(&result.status);
      failed != nullptr && failed->kind == CaseFailed::Kind::unexpected && can_be_expected(failed->failure) &&
      is_at_one_of(failed->failure, stages)) {
    failed->kind = CaseFailed::Kind::expected;
  }
}

void apply_expectation(CaseResult& result, const ExpectedFailure& xfail) {
  result.reason = xfail.reason;
  apply_expectation(result, xfail.stage ? std::vector{*xfail.stage} : std::vector<Stage>());
}

bool can_be_expected(const Failure& failure) {
  return failure.kind != ErrorKind::timeout && failure.kind != ErrorKind::sanitizer;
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

bool has_fault_to_locate(const CaseResult& result) {
  const Failure* const failure = result.failure();
  return result.outcome() == Outcome::fail && failure != nullptr && failure->stage >= Stage::compile &&
         failure->stage <= Stage::verify;
}

bool has_gated(const CaseResult& result, Verdict verdict) {
  return std::ranges::any_of(result.compared().metrics, [&](const Comparison& comparison) {
    return comparison.gated && comparison.verdict == verdict;
  });
}

bool is_compared(const CaseResult& result) {
  const CaseResult* const base = result.base();
  return has_passed(result) && base != nullptr && (base->failure() == nullptr || base->latency) &&
         base->outcome() != Outcome::skip;
}

Objection objection_to(const CaseResult& result, const Record& record) {
  if (result.outcome() == Outcome::fail) {
    return Objection::failed;
  }
  if (has_gated(result, Verdict::slower)) {
    return Objection::slower;
  }
  if (result.outcome() == Outcome::xpass) {
    return Objection::unexpected_pass;
  }
  if (record.fail_on_inconclusive && has_gated(result, Verdict::inconclusive)) {
    return Objection::inconclusive;
  }
  if (result.outcome() == Outcome::error) {
    return Objection::unmeasured;
  }
  // A base that fails is no fault of head's, but one that could not be measured leaves the question open.
  if (const CaseResult* const base = result.base();
      base != nullptr && base->failure() != nullptr &&
      (base->outcome() == Outcome::error || base->failure()->stage == Stage::measure)) {
    return Objection::base_unmeasured;
  }
  const bool is_unchecked = has_passed(result) && result.verification.status == VerificationStatus::unchecked;
  return record.fail_on_unchecked && is_unchecked ? Objection::unchecked : Objection::none;
}

bool is_finding(Objection objection) {
  return objection < Objection::unmeasured;
}

bool has_done_its_job(const Record& record) {
  return record.bisect && record.complete;
}

Shortfall shortfall_of(const Record& record) {
  if (!record.complete) {
    return Shortfall::incomplete;
  }
  if (record.bisect) {
    return record.bisect->changes.empty() ? Shortfall::nothing_located : Shortfall::none;
  }
  const auto is_skipped = [](const CaseResult& result) { return result.outcome() == Outcome::skip; };
  if (!record.shard && !record.cases.empty() && std::ranges::all_of(record.cases, is_skipped)) {
    return Shortfall::all_skipped;
  }
  return compared_nothing(record) ? Shortfall::nothing_compared : Shortfall::none;
}

ExitCode exit_code_of(const Error& error) {
  if (error.kind == ErrorKind::nothing_selected) {
    return ExitCode::nothing_selected;
  }
  return error.kind == ErrorKind::bad_input || error.kind == ErrorKind::bad_source
           ? ExitCode::bad_input
           : ExitCode::could_not_measure;
}

ExitCode exit_code_of(const Record& record) {
  ExitCode code = ExitCode::ok;
  for (const CaseResult& result : record.cases) {
    const ExitCode own = exit_code_of(result, objection_to(result, record));
    if (own != ExitCode::ok && (code == ExitCode::ok || own < code)) {
      code = own;
    }
  }
  if (code != ExitCode::ok && !has_done_its_job(record)) {
    return code;
  }
  switch (shortfall_of(record)) {
  case Shortfall::incomplete:
  case Shortfall::nothing_compared:
    return ExitCode::could_not_measure;
  case Shortfall::all_skipped:
  case Shortfall::nothing_located:
    return ExitCode::nothing_selected;
  case Shortfall::none:
    break;
  }
  return ExitCode::ok;
}

} // namespace paceline
