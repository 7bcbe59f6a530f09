#pragma once

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace paceline {

// Runs git in `folder` and returns its trimmed output. A failure is reported as bad input.
Result<std::string> git(const fs::path& folder, const Strings& arguments, Duration timeout = 30min);

} // namespace paceline
