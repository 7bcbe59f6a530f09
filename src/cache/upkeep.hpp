#pragma once

#include "base/progress.hpp"
#include "base/units.hpp"
#include "cache/store.hpp"

namespace paceline {

struct StoredEntry {
  Section section = Section::modules;
  fs::path folder;
  std::uint64_t bytes = 0;
  Duration unused_for{};
};

// Most recently used first.
std::vector<StoredEntry> list_entries(const fs::path& root);

struct PrunePolicy {
  std::optional<Duration> unused_for;     // remove what has not been used for this long
  std::optional<std::uint64_t> max_bytes; // then remove the least recently used until the rest fits
};

// Waits until no other process uses the store, and returns what it removed.
Result<std::vector<StoredEntry>> prune(const fs::path& root, const PrunePolicy& policy, Progress& progress);

} // namespace paceline
