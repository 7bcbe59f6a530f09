#pragma once

// Cases as the benchmark configs of IREE's pipeline of 2024.

#include "base/json/json.hpp"
#include "legacy/config.hpp"

namespace paceline {

// A compilation config has a twin of each module that runs, built with extra flags for collecting statistics.
enum class LegacyKind : std::uint8_t { execution, compilation };

constexpr auto enum_names(LegacyKind /*tag*/) {
  return std::array{"execution", "compilation"};
}

// By device name, or "default".
using ShardCounts = std::map<std::string, std::size_t>;

// From "dev=2,default=1".
Result<ShardCounts> parse_shard_counts(std::string_view text);

// Fails for a case that the old format cannot describe.
Result<> check_exportable(const Case& spec, LegacyKind kind);

std::string legacy_module_name(const Case& spec, LegacyKind kind);
// The flags may contain the placeholder k_legacy_module_dir.
Strings legacy_compile_flags(const Case& spec, LegacyKind kind);

// Each case must name its function, and each of its inputs must have a type.
Json execution_config(const std::vector<Case>& cases, const ShardCounts& counts);
Json compilation_config(const std::vector<Case>& cases);

} // namespace paceline
