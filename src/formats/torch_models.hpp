#pragma once

// The JSON tests of iree-test-suites/torch_models, as the tables of a suite.

#include "base/files.hpp"
#include "base/text.hpp"

namespace paceline {

struct ConvertedSuite {
  std::string tables;
  Strings warnings; // what the user has to finish
};

// Reads every test below `tests`. Paths in the tables are relative to `suite_folder`.
Result<ConvertedSuite> convert_torch_models(const fs::path& tests, const fs::path& suite_folder);

} // namespace paceline
