#pragma once

#include "base/fd.hpp"
#include "base/result.hpp"

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paceline {

namespace fs = std::filesystem;

// "cannot ACTION PATH: REASON". A file that is missing or of the wrong sort is bad input, and a full or
// read-only file system is a disk fault.
Failed file_error(std::string_view action, const fs::path& path, int error_number);

// Unlike their std::filesystem namesakes, these never throw.
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
bool is_read_only(const fs::path& path);                     // false if it is missing
std::uint64_t size_of(const fs::path& file);                 // 0 if it is missing
std::vector<fs::path> list_folder(const fs::path& folder);   // sorted
std::vector<fs::path> files_below(const fs::path& folder);   // sorted, at any depth, through links
std::vector<fs::path> files_at(const fs::path& path);        // that file, or those below that folder
bool is_below(const fs::path& path, const fs::path& folder); // compares the paths as text
bool is_link(const fs::path& path);
fs::path real_path(const fs::path& path);    // resolves symlinks in the part that exists
std::string ending_of(const fs::path& file); // with its dot, in lower case
void remove_tree(const fs::path& path);
inline constexpr const char* k_runs_folder = "paceline-out";
inline constexpr const char* k_latest_run = "paceline-out/latest";

// Does not resolve symlinks, except k_latest_run, which the current command is about to repoint.
fs::path absolute_path(const fs::path& path, const fs::path& base = {});

// The shortest way to name `path` to a person in the current folder.
std::string display_path(const fs::path& path);
// `name` with every character that could trouble a file name replaced.
std::string safe_file_name(std::string_view name);
// Whether `name` is a relative path without ".." or control characters, so that it cannot escape the folder
// that it is appended to.
bool is_inner_name(std::string_view name);
std::string unique_name();

Result<Fd> open_for_reading(const fs::path& file);
inline constexpr std::uint64_t k_largest_file = 1'000'000'000;
// Refuses a file of more than `limit` bytes.
Result<std::string> read_file(const fs::path& file, std::uint64_t limit = k_largest_file);
Result<std::string> read_start(const fs::path& file, std::size_t count);
Result<std::string> read_range(const fs::path& file, std::uint64_t start, std::uint64_t count);
// Streams a file of any size through `consume`, until that returns false.
Result<> read_blocks(const fs::path& file, const std::function<bool(std::string_view)>& consume);
bool file_contains(const fs::path& file, std::string_view marker);

// Writes atomically: readers see either the old content or the new.
Result<> write_file(const fs::path& file, std::string_view content);
// Like write_file(), but keeps the mode and owner of an existing file. If that is not possible, or the file
// has hard links, it is written in place.
Result<> rewrite_file(const fs::path& file, std::string_view content);
// A unique temporary name in the same folder, for a file that will be renamed to `file`.
fs::path draft_beside(const fs::path& file);
bool is_draft(const fs::path& file);
// Removes the drafts that a killed process left. No other process may be writing to the folder.
void remove_drafts(const fs::path& folder);
Result<> make_folder(const fs::path& folder);
Result<> make_symlink(const fs::path& target, const fs::path& link);
Result<> copy_one_file(const fs::path& from, const fs::path& to);
Result<> move_file(const fs::path& from, const fs::path& to);

std::optional<std::string> get_env(const char* name); // an empty value counts as unset
std::optional<fs::path> find_on_path(std::string_view program);

// A new folder that goes away, with its content, when this object does.
class TempFolder {
public:
  static Result<TempFolder> create(const fs::path& parent, const std::string& suffix = {});

  TempFolder(TempFolder&& other) noexcept : m_path(std::exchange(other.m_path, {})) {}
  TempFolder& operator=(TempFolder&& other) noexcept {
    std::swap(m_path, other.m_path);
    return *this;
  }
  ~TempFolder();

  const fs::path& path() const { return m_path; }
  fs::path operator/(const fs::path& name) const { return m_path / name; }

private:
  explicit TempFolder(fs::path path) : m_path(std::move(path)) {}

  fs::path m_path;
};

} // namespace paceline
