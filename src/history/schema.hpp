#pragma once

#include "history/database.hpp"
#include "plan/metric.hpp"

#include <span>

namespace paceline {

// Script N takes a history file from version N to version N + 1. Users keep these files for years, so a
// script that has been released never changes: add another.
std::span<const char* const> history_migrations();

// Where the table `results` keeps a metric. One without an interval has no `low` and `high`.
struct MetricColumns {
  Metric metric = Metric::latency;
  std::string value;
  std::string low;
  std::string high;
};

const std::vector<MetricColumns>& metric_columns();

// Brings the file up to date, wholly or not at all. An empty file becomes an empty history.
Result<> migrate(Database& database, std::span<const char* const> migrations);

} // namespace paceline
