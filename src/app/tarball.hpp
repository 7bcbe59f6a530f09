#pragma once

#include "base/files.hpp"

namespace paceline {

// Compressed as its name says. Even without the folder there is an archive, since a CI job will want to
// upload one.
Result<> pack_folder(const fs::path& folder, const fs::path& tarball);

} // namespace paceline
