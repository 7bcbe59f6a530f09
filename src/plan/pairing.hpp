#pragma once

#include "plan/case.hpp"

namespace paceline {

// A model, a target and a device.
using CaseKey = std::array<std::string, 3>;

// Positions among the keys of each side.
struct Partners {
  std::optional<std::size_t> base;
  std::optional<std::size_t> head;

  bool are_both_there() const { return base && head; }
};

// Pairs come in head's order, followed by the keys that only base has. If each side has just one model,
// target or device, the two are paired even if their names differ, as in old.mlir against new.mlir.
std::vector<Partners> pair_keys(const std::vector<CaseKey>& base, const std::vector<CaseKey>& head);

// One is missing for a case that was added or removed.
struct CasePair {
  std::optional<Case> base;
  std::optional<Case> head;

  std::string id() const;
};

std::vector<CasePair> pair_cases(const std::vector<Case>& base, const std::vector<Case>& head);

} // namespace paceline
