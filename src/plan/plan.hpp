#pragma once

#include "plan/shard.hpp"
#include "plan/suite.hpp"

namespace paceline {

// The cases that one command runs, and what their suite says about all of them.
struct Plan {
  std::vector<Case> cases;
  fs::path folder;  // of the suite or the model
  std::string iree; // the toolchain that the suite asks for
  std::vector<Preset> presets;
  std::string history;
  std::optional<ShardRecord> shard;
  std::size_t gates = 1; // count_gates() over all shards
};

} // namespace paceline
