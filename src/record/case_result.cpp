#include "record/case_result.hpp"

namespace paceline {

const Failure* CaseResult::failure() const {
  const auto* const failed = std::get_if<CaseFailed>(&status);
  return failed != nullptr ? &failed->failure : nullptr;
}

Failure* CaseResult::failure() {
  auto* const failed = std::get_if<CaseFailed>(&status);
  return failed != nullptr ? &failed->failure : nullptr;
}

const CaseComparison& CaseResult::compared() const {
  static const CaseComparison k_none;
  return comparison ? *comparison : k_none;
}

} // namespace paceline
