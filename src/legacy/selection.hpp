#pragma once

// Which runs of an old config the options of run_benchmarks_on_linux.py choose.

#include "legacy/config.hpp"

namespace paceline {

struct LegacySelection {
  std::string device;
  std::optional<std::uint64_t> shard;
  // Regular expressions that must match at the start.
  std::string driver;
  std::string model;
  std::string mode;
};

// It is an error if the filters leave no run, but a shard may be empty.
Result<std::vector<LegacyRun>> select_runs(const std::vector<LegacyDevice>& devices,
                                           const LegacySelection& selection);

// Whether the text of a build_config.txt has the run's driver and loader.
bool build_config_allows(std::string_view build_config, const LegacyRun& run);

} // namespace paceline
