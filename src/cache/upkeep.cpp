#include "cache/upkeep.hpp"

#include "base/enum.hpp"
#include "base/file_lock.hpp"

#include <algorithm>

namespace paceline {
namespace {

StoredEntry describe_entry(Section section, const fs::path& folder) {
  StoredEntry entry{section, folder};
  std::error_code error;
  for (const fs::path& file : files_below(folder)) {
    entry.bytes += fs::is_symlink(file, error) ? 0 : size_of(file);
  }
  const auto last_used = fs::last_write_time(folder / k_manifest_name, error);
  entry.unused_for = error ? Duration::max() : fs::file_time_type::clock::now() - last_used;
  return entry;
}

} // namespace

std::vector<StoredEntry> list_entries(const fs::path& root) {
  std::vector<StoredEntry> entries;
  for (std::uint8_t index = 0; const char* name : enum_names(Section{})) {
    const auto section = static_cast<Section>(index++);
    for (const fs::path& folder : list_folder(root / name)) {
      if (is_made_by_store(folder)) {
        entries.push_back(describe_entry(section, folder));
      }
    }
  }
  std::ranges::stable_sort(entries, {}, &StoredEntry::unused_for);
  return entries;
}

Result<std::vector<StoredEntry>> prune(const fs::path& root, const PrunePolicy& policy, Progress& progress) {
  std::vector<StoredEntry> removed;
  if (!is_file(root / k_store_lock_name)) {
    return removed;
  }
  if (is_read_only(root)) {
    return fail(ErrorKind::disk, "the cache {} is read-only, so nothing can be removed", root.string());
  }
  const Fd lock = TRY(lock_file(root / k_store_lock_name, LockMode::exclusive, IfRefused::fail, [&] {
    progress.note("waiting for the paceline processes that use this cache");
  }));
  std::uint64_t newer_bytes = 0;
  for (const StoredEntry& entry : list_entries(root)) {
    newer_bytes += entry.bytes;
    if ((policy.unused_for && entry.unused_for >= *policy.unused_for) ||
        (policy.max_bytes && newer_bytes > *policy.max_bytes)) {
      remove_tree(entry.folder / k_manifest_name); // first, so that a half-removed entry is a miss
      remove_tree(entry.folder);
      removed.push_back(entry);
    }
  }
  for (const char* folder : k_working_folders) {
    for (const fs::path& path : list_folder(root / folder)) {
      if (is_made_by_store(path)) {
        remove_tree(path);
      }
    }
  }
  return removed;
}

} // namespace paceline
