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

} // namespace paceline
