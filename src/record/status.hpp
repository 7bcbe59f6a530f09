#pragma once

#include "base/enum.hpp"
#include "base/result.hpp"
#include "plan/stage.hpp"

#include <optional>
#include <variant>

namespace paceline {

struct Failure {
  Stage stage = Stage::run;
  ErrorKind kind = ErrorKind::error;
  std::string signature;
  std::string message;
  std::optional<std::string> log; // the tool's whole output, below the output folder
};

struct CasePassed {
  enum class Kind : std::uint8_t { expected, unexpected, flaky };

  Kind kind = Kind::expected;
};

struct CaseSkipped {};

struct CaseFailed {
  // An `error` says nothing about the model. A `flaky` case passed in another attempt.
  enum class Kind : std::uint8_t { unexpected, expected, flaky, error };

  Kind kind = Kind::unexpected;
  Failure failure;
};

using CaseStatus = std::variant<CasePassed, CaseSkipped, CaseFailed>;

// A status in one word, as records and reports spell it.
enum class Outcome : std::uint8_t { pass, fail, xfail, xpass, flaky, skip, error };

constexpr auto enum_names(Outcome /*tag*/) {
  return std::array{"pass", "fail", "xfail", "xpass", "flaky", "skip", "error"};
}

Outcome outcome_of(const CaseStatus& status);
// From what a record stores.
CaseStatus status_of(Outcome outcome, const std::optional<Failure>& failure);

} // namespace paceline
