#pragma once

#include "base/files.hpp"
#include "record/record.hpp"

namespace paceline {

// The revision that a run belongs to: `label` if there is one, else the git commit of `folder`, else the
// version of IREE. Commits are ordered by their time, which a shallow clone still knows.
Revision find_revision(const std::string& label, const fs::path& folder, const std::string& iree_version);

} // namespace paceline
