#include "record/status.hpp"

namespace paceline {
namespace {

Outcome outcome_word(const CasePassed& passed) {
  switch (passed.kind) {
  case CasePassed::Kind::unexpected:
    return Outcome::xpass;
  case CasePassed::Kind::flaky:
    return Outcome::flaky;
  case CasePassed::Kind::expected:
    break;
  }
  return Outcome::pass;
}

Outcome outcome_word(const CaseSkipped& /*skipped*/) {
  return Outcome::skip;
}

Outcome outcome_word(const CaseFailed& failed) {
  switch (failed.kind) {
  case CaseFailed::Kind::expected:
    return Outcome::xfail;
  case CaseFailed::Kind::flaky:
    return Outcome::flaky;
  case CaseFailed::Kind::error:
    return Outcome::error;
  case CaseFailed::Kind::unexpected:
    break;
  }
  return Outcome::fail;
}

} // namespace

Outcome outcome_of(const CaseStatus& status) {
  return std::visit([](const auto& state) { return outcome_word(state); }, status);
}

CaseStatus status_of(Outcome outcome, const std::optional<Failure>& failure) {
  const auto failed = [&](CaseFailed::Kind kind) {
    return CaseFailed{kind, failure.value_or(Failure{.message = "the record does not say why"})};
  };
  switch (outcome) {
  case Outcome::xpass:
    return CasePassed{CasePassed::Kind::unexpected};
  case Outcome::flaky:
    return failure ? CaseStatus(failed(CaseFailed::Kind::flaky)) : CasePassed{CasePassed::Kind::flaky};
  case Outcome::skip:
    return CaseSkipped{};
  case Outcome::fail:
    return failed(CaseFailed::Kind::unexpected);
  case Outcome::xfail:
    return failed(CaseFailed::Kind::expected);
  case Outcome::error:
    return failed(CaseFailed::Kind::error);
  case Outcome::pass:
    break;
  }
  return CasePassed{};
}

} // namespace paceline
