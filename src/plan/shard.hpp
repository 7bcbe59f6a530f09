#pragma once

#include "base/result.hpp"
#include "base/text.hpp"

#include <map>

namespace paceline {

struct Shard {
  std::uint64_t index = 1; // from 1
  std::uint64_t count = 1;
};

// "2/8".
Result<Shard> parse_shard(std::string_view text);

// Seconds by case id.
using Costs = std::map<std::string, double>;

// The shard of each id. Without costs it follows from the id alone, so a case stays on its machine as the
// suite grows. With costs the shards come out about equally long.
std::vector<std::uint64_t> assign_shards(const Strings& ids, std::uint64_t count, const Costs& costs);

// Which part of a run a record is.
struct ShardRecord {
  std::uint64_t index = 1; // from 1
  std::uint64_t count = 1;
  std::string selection; // a hash of how the cases were split, which all shards of one run share
  // A CI matrix has separate jobs for each device. These two lists are empty unless devices were selected.
  Strings devices;
  Strings all_devices; // those that the selection has without its device filter
};

// The shard record for running a bundle that was itself built as one shard. `selection` identifies the cases
// that the run chose from the bundle.
ShardRecord shard_within(const ShardRecord& built, const std::optional<ShardRecord>& run,
                         const Strings& selection);

std::string hash_of_split(const Strings& ids, const std::vector<std::uint64_t>& shards);

// Of items that each have an id().
template <typename T>
Strings ids_of(const std::vector<T>& items) {
  Strings ids(items.size());
  std::ranges::transform(items, ids.begin(), &T::id);
  return ids;
}

// Removes the items that belong to other shards. Without a shard, all stay.
template <typename T>
std::optional<ShardRecord> keep_shard(std::vector<T>& items, const std::optional<Shard>& shard,
                                      const Costs& costs) {
  if (!shard) {
    return std::nullopt;
  }
  const Strings ids = ids_of(items);
  const std::vector<std::uint64_t> shards = assign_shards(ids, shard->count, costs);
  std::vector<T> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (shards[i] == shard->index) {
      kept.push_back(std::move(items[i]));
    }
  }
  items = std::move(kept);
  return ShardRecord{shard->index, shard->count, hash_of_split(ids, shards)};
}

} // namespace paceline
