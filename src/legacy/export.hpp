#pragma once

// Cases as the benchmark configs of IREE's pipeline of 2024.

#include "base/json/json.hpp"
#include "legacy/config.hpp"

namespace paceline {

// The modules of a compilation config are twins of those that run, built so as to be taken apart.
enum class LegacyKind : std::uint8_t { execution, compilation };

constexpr auto enum_names(LegacyKind /*tag*/) {
  return std::array{"execution", "compilation"};
}

// By device name, or "default".
using ShardCounts = std::map<std::string, std::size_t>;

// From "dev=2,default=1".
Result<ShardCounts> parse_shard_counts(std::string_view text);

// Fails for a case that the format has no words for.
Result<> check_exportable(const Case& spec, LegacyKind kind);

std::string legacy_module_name(const Case& spec, LegacyKind kind);
// They may hold k_legacy_module_dir.
Strings legacy_compile_flags(const Case& spec, LegacyKind kind);

// Each case names its function, and each of its inputs has a type.
Json execution_config(const std::vector<Case>& cases, const ShardCounts& counts);
Json compilation_config(const std::vector<Case>& cases);

} // namespace paceline
