#pragma once

#include "base/files.hpp"

namespace paceline {

struct NamedParameter {
  std::string scope;
  std::string key;

  bool operator==(const NamedParameter&) const = default;
};

// The parameters behind the globals that an MLIR text really uses. Names with escapes are left out.
Result<std::vector<NamedParameter>> parameters_loaded_by(const fs::path& source);

} // namespace paceline
