#pragma once

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"
#include "cache/scratch.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace paceline {

enum class Section : std::uint8_t {
  modules,
  inputs,
  imports,
  generated,
  downloads,
  toolchains,
  python,
  clones,
  notes
};

constexpr auto enum_names(Section /*tag*/) {
  return std::array{"modules",    "inputs", "imports", "generated", "downloads",
                    "toolchains", "python", "clones",  "notes"};
}

inline constexpr const char* k_manifest_name = "entry.json";
// This file also marks a folder as a store, which paceline may therefore clean.
inline constexpr const char* k_store_lock_name = "paceline-cache.lock";
// The store's folders other than its sections. Their content can always be recreated.
inline constexpr std::array k_working_folders{"tmp", "locks", "digests", "mounted"};

// Whether a store created `path`, a child of a section or a working folder, judging by its name and content.
// Anything else may be a user's file and is never removed.
bool is_made_by_store(const fs::path& path);

// A folder of files that never change, and what their maker noted about them.
struct Entry {
  fs::path folder;
  Json facts;
  bool fresh = false; // made by this call
};

// Fills an empty folder and returns the facts to keep with it.
using EntryMaker = std::function<Result<Json>(const fs::path& folder)>;

// $XDG_CACHE_HOME/paceline, else ~/.cache/paceline.
fs::path own_cache_folder();

// A content-addressed store that any number of threads, processes and hosts can share. An entry appears by
// one rename, so it is whole or absent, and one whose files no longer match their hashes is a miss.
class Store {
public:
  // Entries are also found in `read_only_root`, if one is given.
  static Result<std::unique_ptr<Store>> open(const fs::path& root, const fs::path& read_only_root = {});

  const fs::path& root() const { return m_root; }
  fs::path mounted_folder() const { return m_root / "mounted"; } // what containers get to see
  fs::path folder_of(Section section, std::string_view key) const;
  Strings keys_in(Section section) const;

  // Scratch folders that a killed process leaves behind are removed by the next one on that host.
  Result<TempFolder> scratch() const;

  // The SHA-256 of a file. A big file is hashed once, and then recognised by its inode, size and times.
  Result<std::string> digest(const fs::path& file);

  std::optional<Entry> find(Section section, std::string_view key);
  // Replaces any entry of that key. If `make` fails, nothing is kept.
  Result<Entry> make(Section section, std::string_view key, const EntryMaker& make);
  // Of several that ask at once, one makes the entry and the others wait for it.
  Result<Entry> find_or_make(Section section, std::string_view key, const EntryMaker& make);

private:
  enum class IfPresent : std::uint8_t { replace, keep };

  Store(fs::path root, Fd store_lock, ScratchRoot scratch);

  Result<Entry> add(Section section, std::string_view key, const EntryMaker& make, IfPresent if_present);
  std::optional<Entry> find_at(const fs::path& folder, std::string_view key);

  fs::path m_root;
  fs::path m_read_only_root;
  Fd m_read_only_lock;
  Fd m_store_lock; // held shared; pruning takes it exclusively
  ScratchRoot m_scratch;
  std::mutex m_digests_mutex;
  std::map<std::string, std::string> m_digests; // by file identity
};

} // namespace paceline
