#pragma once

// One table of a suite that stands for a model or a device at each of several numbers. All that is kept of a
// sweep is the names of its points, such as mlp@batch=8, so bundles, shards and histories need not know of
// it.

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
