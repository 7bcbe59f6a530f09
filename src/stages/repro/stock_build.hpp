#pragma once

#include "stages/frontends/frontend.hpp"

namespace paceline {

// The shell commands that take a source in the current folder to a module.
struct StockBuild {
  Strings commands;
  std::string module;
  std::optional<Parameters> weights; // if the import moves them out
};

// An import that has no stock tool is done by a script in `scripts`.
StockBuild stock_build(const ImportRequest& request, const FlagList& compile_flags,
                       const fs::path& scripts = {});

// Whether this source's import needs such a script.
bool is_imported_by_script(const std::string& source);

} // namespace paceline
