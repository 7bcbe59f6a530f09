#include "stages/shared/file_list.hpp"

#include "base/enum.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/store.hpp"

#include <sys/stat.h>

#include <set>

namespace paceline {
namespace {

// In place of a fingerprint: a folder whose files are all listed too.
constexpr std::string_view k_listed_folder = "folder";

// A name may come twice, and then the later line counts.
FileList lines_of(const fs::path& file) {
  FileList list;
  const std::string text = is_file(file) && !is_link(file) ? read_file(file).value_or("") : "";
  for (const std::string_view line : split_lines(text)) {
    const auto [name, fingerprint] = split_once(line, "\t").value_or(std::pair(line, ""));
    list[std::string(name)] = fingerprint;
  }
  return list;
}

// Both times are needed: moving a file in updates only its ctime, and unpacking an archive preserves only its
// mtime.
struct FileTimes {
  std::pair<time_t, long> changed;
  std::pair<time_t, long> written;
};

FileTimes times_of(const fs::path& path) {
  struct stat status{};
  ::lstat(path.c_str(), &status);
  return {{status.st_ctim.tv_sec, status.st_ctim.tv_nsec}, {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

bool may_be_ours(const fs::path& name) {
  const std::string stem = name.stem().string();
  const Strings in_repro{"model", "module", "parameters", "input",    "expected",
                         "file",  "kernel", "repro",      "versions", "issue"};
  return *name.begin() != k_repro_folder ||
         has(in_repro, stem.substr(0, stem.find_last_not_of("0123456789") + 1));
}

// Release 0.1.0 listed folders without their files, and so does a command that was killed. Such files count
// as ours unless they are newer than the newest file that is known to be ours.
void list_files_of(const Strings& whole_folders, const fs::path& folder, FileList& list) {
  FileTimes last = times_of(folder / k_file_list_name);
  for (const auto& [name, fingerprint] : list) {
    if (fingerprint != k_not_ours && is_file(folder / name)) {
      const FileTimes times = times_of(folder / name);
      last = {std::max(last.changed, times.changed), std::max(last.written, times.written)};
    }
  }
  for (const std::string& whole : whole_folders) {
    for (const std::string& name : names_below(folder, whole)) {
      if (const FileTimes times = times_of(folder / name);
          may_be_ours(name) && times.changed <= last.changed && times.written <= last.written) {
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
  FileList list;
  Strings whole_folders;
  for (const auto& [name, fingerprint] : lines_of(folder / k_file_list_name)) {
    if (!is_inner_name(name) || has(split(name, '/'), ".") || passes_link(folder, name)) {
      continue;
    }
    if (is_file(folder / name)) {
      list[name] = fingerprint;
    } else if (is_folder(folder / name) && (fingerprint.empty() || fingerprint == k_listed_folder)) {
      list[name] = k_listed_folder;
      if (fingerprint.empty()) {
        whole_folders.push_back(name);
      }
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
  std::set<fs::path> theirs;
  for (const fs::path& file : files) {
    if (file.filename() != k_file_list_name) {
      continue;
    }
    ours.insert(file);
    for (const auto& [name, fingerprint] : lines_of(file)) {
      if (fingerprint != k_listed_folder) {
        (fingerprint == k_not_ours ? theirs : ours).insert(file.parent_path() / name);
      }
    }
  }
  std::erase_if(files, [&](const fs::path& file) {
    if (theirs.contains(file)) {
      return false;
    }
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
