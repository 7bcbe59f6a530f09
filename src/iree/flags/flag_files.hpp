#pragma once

// Flags that come from files, and files that flags name.

#include "base/files.hpp"
#include "iree/flags/flag_list.hpp"

namespace paceline {

// Splits as a shell would, and joins "--name value" into one word.
Strings split_flags(std::string_view line);

// Makes flags independent of where a tool runs: flag files are read in, and paths become absolute.
Result<FlagList> resolve_flags(const Strings& words, const fs::path& base);

// The files and folders that resolved flags read. files_read_by() expands each folder into its files.
std::vector<fs::path> paths_read_by(const FlagList& flags);
std::vector<fs::path> files_read_by(const FlagList& flags);

} // namespace paceline
