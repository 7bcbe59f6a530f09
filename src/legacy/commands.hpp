#pragma once

// The text of `benchmark_helper.py dump-cmds`.

#include "legacy/config.hpp"

namespace paceline {

// An empty `only_id` stands for all.
std::string dump_commands(const std::vector<LegacyDevice>& devices, const std::vector<LegacyModule>& modules,
                          const fs::path& artifacts, std::string_view only_id);

} // namespace paceline
