#pragma once

#include "base/embedded.hpp"

namespace paceline {

// The files of cli/starter/: paceline.toml and its models.
std::span<const EmbeddedFile> starter_files();

} // namespace paceline
