#pragma once

#include "history/database.hpp"
#include "record/record.hpp"

namespace paceline {

// Changes to a history file. Nothing is ever deleted from one.

enum class IfMissing : std::uint8_t { create, fail };

Result<Database> open_history(const fs::path& file, IfMissing if_missing);

// Adds the records in one transaction, and returns how many had new results. A record whose revision has no
// `order` is positioned by its neighbours in the list.
Result<std::size_t> add_runs(Database& history, const std::vector<Record>& records);

// `name` is a run's id or a revision; the start of one will do. Returns the number of runs.
Result<std::size_t> exclude_runs(Database& history, const std::string& name, const std::string& reason);

struct Acceptance {
  std::string revision; // or its start
  std::string reason;
  Strings filters; // globs on the case's id; none for all
  std::optional<Metric> metric;
};

// Marks the level from that revision on as the right one. Returns the number of cases.
Result<std::size_t> accept_level(Database& history, const Acceptance& acceptance);

} // namespace paceline
