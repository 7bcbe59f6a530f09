#pragma once

#include "base/files.hpp"

#include <map>

namespace paceline {

// An output folder may hold other people's files, so it has a list of those that paceline wrote.
inline constexpr const char* k_file_list_name = ".paceline-files";

// Maps each file's name below the folder to its fingerprint, which is empty until the command that writes it
// ends.
using FileList = std::map<std::string, std::string>;

// In place of a fingerprint: someone else's file, which lies in a folder of ours.
inline constexpr const char* k_not_ours = "theirs";

// Each case's repro folder is in this one.
inline constexpr const char* k_repro_folder = "repro";

// The fingerprint changes when someone edits the file, but not when the folder is copied.
std::string fingerprint_of(const fs::path& file);

// Leaves out entries that no longer exist, or whose path passes through a symlink.
FileList read_file_list(const fs::path& folder);
std::string to_text(const FileList& list);

// Whether `name`, or a folder on the way to it, is a link.
bool passes_link(const fs::path& folder, const fs::path& name);
// The names of the regular files below `folder / name`. Links are not followed.
std::vector<std::string> names_below(const fs::path& folder, const fs::path& name);

// As files_at(), but without what paceline itself keeps in output folders and caches at or below `path`.
std::vector<fs::path> users_files_at(const fs::path& path);

} // namespace paceline
