#pragma once

#include "base/files.hpp"

namespace paceline {

struct NamedParameter {
  std::string scope;
  std::string key;

  bool operator==(const NamedParameter&) const = default;
};

// Those of the globals whose values an MLIR text uses. One whose name has escapes is left out.
Result<std::vector<NamedParameter>> parameters_loaded_by(const fs::path& source);

} // namespace paceline
