#pragma once

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

// What git prints in that repository, trimmed. Its failure is bad input.
Result<std::string> git(const fs::path& folder, const Strings& arguments, Duration timeout = 30min);

} // namespace paceline
