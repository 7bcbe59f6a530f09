#pragma once

// A sweep expands one model or device table into a table for each of several numbers. Only the names of the
// points remain, such as mlp@batch=8, so bundles, shards and histories need no support for sweeps.

#include "plan/file/toml.hpp"

namespace paceline {

struct SweepPoint {
  std::string family; // the table's name
  std::string variable;
  std::uint64_t value = 0;
};

// A device's sweep over this variable also gives it that many cores.
inline constexpr std::string_view k_cores_variable = "cores";

std::string to_string(const SweepPoint& point);
std::optional<SweepPoint> parse_sweep_point(std::string_view name);

// Whether one of `wanted` is this name, or that of its sweep.
bool is_named_by(const Strings& wanted, std::string_view name);
// `names`, and after them the names of their sweeps.
Strings with_families(Strings names);

// A suite with a table for each point in place of each table that has a `sweep`.
Result<TomlValue> with_sweeps_expanded(TomlValue suite);

} // namespace paceline
