#include "plan/shard.hpp"

#include "base/hash.hpp"
#include "stats/order.hpp"

#include <queue>

namespace paceline {
namespace {

std::uint64_t hash_of(const std::string& id) {
  const std::string hex = hash_text(id).substr(0, 16);
  return std::stoull(hex, nullptr, 16);
}

// Longest-processing-time scheduling: each case, costliest first, goes to the least loaded shard.
std::vector<std::uint64_t> balance(const Strings& ids, std::uint64_t count, const Costs& costs) {
  std::vector<double> known;
  std::ranges::transform(costs, std::back_inserter(known), &Costs::value_type::second);
  const double usual = median(known);
  std::vector<std::pair<double, std::size_t>> by_cost;
  by_cost.reserve(ids.size());
  for (const std::string& id : ids) {
    constexpr double k_least_cost = 1e-3; // or all the free cases would go to one shard
    by_cost.emplace_back(std::max(costs.contains(id) ? costs.at(id) : usual, k_least_cost), by_cost.size());
  }
  std::ranges::sort(by_cost, std::greater());

  using Load = std::pair<double, std::uint64_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (std::uint64_t index = 1; index <= std::min(count, ids.size()); ++index) {
    loads.emplace(0, index);
  }
  std::vector<std::uint64_t> shards(ids.size());
  for (const auto& [cost, position] : by_cost) {
    const Load lightest = loads.top();
    loads.pop();
    loads.emplace(lightest.first + cost, lightest.second);
    shards[position] = lightest.second;
  }
  return shards;
}

} // namespace

Result<Shard> parse_shard(std::string_view text) {
  const auto [index, count] = split_once(text, "/").value_or(std::pair("", ""));
  const Shard shard{parse_number<std::uint16_t>(index).value_or(0),
                    parse_number<std::uint16_t>(count).value_or(0)};
  if (shard.index == 0 || shard.index > shard.count) {
    return bad_input("'{}' is not a shard; write I/N with I from 1 to N, as in 1/4", text);
  }
  return shard;
}

std::vector<std::uint64_t> assign_shards(const Strings& ids, std::uint64_t count, const Costs& costs) {
  if (!costs.empty()) {
    return balance(ids, count, costs);
  }
  std::vector<std::uint64_t> shards(ids.size());
  std::ranges::transform(ids, shards.begin(),
                         [&](const std::string& id) { return 1 + (hash_of(id) % count); });
  return shards;
}

std::string hash_of_split(const Strings& ids, const std::vector<std::uint64_t>& shards) {
  Hasher split;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    split.field(ids[i]).field(std::to_string(shards[i]));
  }
  return split.finish();
}

ShardRecord shard_within(const ShardRecord& built, const std::optional<ShardRecord>& run,
                         const Strings& selection) {
  ShardRecord whole = run.value_or(ShardRecord());
  whole.index += (built.index - 1) * whole.count;
  whole.count *= built.count;
  whole.selection = Hasher().field(built.selection).fields(selection).finish();
  return whole;
}

} // namespace paceline
