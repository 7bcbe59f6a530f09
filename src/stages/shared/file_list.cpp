#include "stages/shared/file_list.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/store.hpp"

#include <sys/stat.h>

#include <set>

namespace paceline {
namespace {

// It stands for a folder whose files are all listed too.
constexpr std::string_view k_listed_folder = "folder";

std::pair<time_t, long> change_time_of(const fs::path& path) {
  struct stat status{};
  ::lstat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

// Release 0.1.0 listed folders as a whole, and so does a command that was killed. What is in them is taken
// for ours unless it changed after the last file that is known to be.
void list_files_of(const Strings& whole_folders, const fs::path& folder, FileList& list) {
  auto last_change = change_time_of(folder / k_file_list_name);
  for (const auto& [name, fingerprint] : list) {
    if (is_file(folder / name)) {
      last_change = std::max(last_change, change_time_of(folder / name));
    }
  }
  for (const std::string& whole : whole_folders) {
    for (const std::string& name : names_below(folder, whole)) {
      if (change_time_of(folder / name) <= last_change) {
        list.emplace(name, fingerprint_of(folder / name));
      }
    }
  }
}

bool is_part_of_store(const fs::path& path) {
  const std::string name = path.filename().string();
  const bool has_its_name = parse_enum<Section>(name) || glob_match("paceline-*.lock", name) ||
                            std::ranges::find(k_working_folders, name) != k_working_folders.end();
  return has_its_name && is_file(path.parent_path() / k_store_lock_name);
}

} // namespace

std::string fingerprint_of(const fs::path& file) {
  if (is_folder(file)) {
    return std::string(k_listed_folder);
  }
  constexpr std::size_t k_hashed_bytes = 4'000'000; // traces and weights are large, and nobody edits them
  return hash_text(fmt::format("{} {}", size_of(file), read_start(file, k_hashed_bytes).value_or("")))
    .substr(0, 16);
}

FileList read_file_list(const fs::path& folder) {
  const fs::path file = folder / k_file_list_name;
  const std::string text = is_file(file) && !is_link(file) ? read_file(file).value_or("") : "";
  FileList list;
  Strings whole_folders;
  for (const std::string_view line : split_lines(text)) {
    const auto [name, fingerprint] = split_once(line, "\t").value_or(std::pair(line, ""));
    if (!is_inner_name(name) || has(split(name, '/'), ".") || passes_link(folder, name)) {
      continue;
    }
    if (is_file(folder / name)) {
      list[std::string(name)] = fingerprint;
    } else if (is_folder(folder / name) && fingerprint.empty()) {
      whole_folders.emplace_back(name);
      list[std::string(name)] = k_listed_folder;
    } else if (is_folder(folder / name) && fingerprint == k_listed_folder) {
      list[std::string(name)] = k_listed_folder;
    }
  }
  if (!whole_folders.empty()) {
    list_files_of(whole_folders, folder, list);
  }
  return list;
}

std::string to_text(const FileList& list) {
  std::string text;
  for (const auto& [name, fingerprint] : list) {
    text += fingerprint.empty() ? name + "\n" : fmt::format("{}\t{}\n", name, fingerprint);
  }
  return text;
}

bool passes_link(const fs::path& folder, const fs::path& name) {
  fs::path path = folder;
  return std::ranges::any_of(name, [&](const fs::path& part) { return is_link(path /= part); });
}

std::vector<std::string> names_below(const fs::path& folder, const fs::path& name) {
  Strings names;
  for (const fs::path& path : list_folder(folder / name)) {
    const fs::path inner = name / path.filename();
    if (is_link(path) || !is_inner_name(inner.string())) {
      continue;
    }
    if (is_folder(path)) {
      append(names, names_below(folder, inner));
    } else if (is_file(path)) {
      names.push_back(inner.string());
    }
  }
  return names;
}

std::vector<fs::path> users_files_at(const fs::path& path) {
  std::vector<fs::path> files = files_at(path);
  if (is_file(path)) {
    return files;
  }
  // The lists are read last, since a name enters one before its file is written.
  std::set<fs::path> ours;
  for (const fs::path& file : files) {
    if (file.filename() != k_file_list_name) {
      continue;
    }
    ours.insert(file);
    const std::string text = read_file(file).value_or("");
    for (const std::string_view line : split_lines(text)) {
      if (const auto [name, fingerprint] = split_once(line, "\t").value_or(std::pair(line, ""));
          fingerprint != k_listed_folder) {
        ours.insert(file.parent_path() / name);
      }
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    for (fs::path part = file; part != path && part.has_relative_path(); part = part.parent_path()) {
      if (ours.contains(part) || is_draft(part) || is_part_of_store(part)) {
        return true;
      }
    }
    return false;
  });
  return files;
}

} // namespace paceline
