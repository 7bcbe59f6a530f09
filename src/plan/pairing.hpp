#pragma once

#include "plan/case.hpp"

namespace paceline {

// One is missing for a case that was added or removed.
struct CasePair {
  std::optional<Case> base;
  std::optional<Case> head;

  std::string id() const;
};

// Pairs cases by model, target and device. Where head's one model, target or device is not base's one, as in
// old.mlir against new.mlir, it stands for it.
std::vector<CasePair> pair_cases(const std::vector<Case>& base, const std::vector<Case>& head);

} // namespace paceline
