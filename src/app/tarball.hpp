#pragma once

#include "base/files.hpp"

namespace paceline {

// The ending of `tarball` chooses the compression. A missing folder gives an empty archive, since a CI job
// will want to upload one.
Result<> pack_folder(const fs::path& folder, const fs::path& tarball);

} // namespace paceline
