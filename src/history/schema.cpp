#include "history/schema.hpp"

#include <algorithm>
#include <array>

namespace paceline {
namespace {

constexpr std::int64_t k_application_id = 0x70616365; // "pace"

constexpr std::array k_migrations{R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  run_id TEXT NOT NULL UNIQUE,
  command TEXT NOT NULL,
  arguments TEXT NOT NULL, -- a JSON list
  revision TEXT NOT NULL,
  position REAL NOT NULL,  -- later revisions have larger ones
  branch TEXT NOT NULL,
  started TEXT NOT NULL,
  version TEXT NOT NULL,   -- of IREE
  excluded TEXT            -- the reason
);
CREATE INDEX runs_by_revision ON runs (revision);
CREATE TABLE cases (id INTEGER PRIMARY KEY, name TEXT NOT NULL, machine TEXT NOT NULL, UNIQUE (name, machine));
CREATE TABLE setups (id INTEGER PRIMARY KEY, flags TEXT NOT NULL, inputs TEXT NOT NULL, toolchain TEXT NOT NULL, UNIQUE (flags, inputs, toolchain));
CREATE TABLE kernels (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
-- In nanoseconds, bytes and counts. What was not measured is null.
CREATE TABLE results (
  run INTEGER NOT NULL REFERENCES runs,
  case_id INTEGER NOT NULL REFERENCES cases,
  setup INTEGER REFERENCES setups,
  outcome TEXT NOT NULL,
  latency REAL, kernel_time REAL, compile_time REAL, compile_memory REAL, module_size REAL, dispatch_count REAL,
  latency_low REAL, latency_high REAL, kernel_time_low REAL, kernel_time_high REAL,
  kernels TEXT NOT NULL, -- a JSON object, from the id of a kernel to its time
  PRIMARY KEY (run, case_id)
) WITHOUT ROWID;
CREATE TABLE accepted (case_id INTEGER NOT NULL REFERENCES cases, metric TEXT NOT NULL, revision TEXT NOT NULL, reason TEXT NOT NULL, time TEXT NOT NULL);
)",
                                  R"(
ALTER TABLE results ADD COLUMN memory REAL;
ALTER TABLE results ADD COLUMN copy_count REAL;
)"};

constexpr std::string_view k_low_ending = "_low";
constexpr std::string_view k_high_ending = "_high";

// Whether a script has " NAMEENDING REAL".
constexpr bool declares_column(std::string_view name, std::string_view ending) {
  for (const std::string_view script : k_migrations) {
    for (std::size_t at = script.find(name); at != std::string_view::npos; at = script.find(name, at + 1)) {
      const std::string_view rest = script.substr(at + name.size());
      if (script[at - 1] == ' ' && rest.starts_with(ending) &&
          rest.substr(ending.size()).starts_with(" REAL")) {
        return true;
      }
    }
  }
  return false;
}

constexpr bool declares_columns_of(Metric metric) {
  const std::string_view name = name_of(metric);
  return declares_column(name, "") && (!has_interval(metric) || (declares_column(name, k_low_ending) &&
                                                                 declares_column(name, k_high_ending)));
}

static_assert(std::ranges::all_of(k_metrics, declares_columns_of),
              "a new metric needs a migration: ALTER TABLE results ADD COLUMN name REAL");

Result<std::size_t> version_of(Database& database, std::size_t newest) {
  const std::int64_t id = TRY(database.integer("PRAGMA application_id")).value_or(0);
  if (id != k_application_id && TRY(database.integer("SELECT count(*) FROM sqlite_master")) != 0) {
    return bad_input("{} is a database of some other program; name another file", database.name());
  }
  const auto version = static_cast<std::size_t>(TRY(database.integer("PRAGMA user_version")).value_or(0));
  if (version > newest) {
    return bad_input("{} has version {}, and this paceline reads up to {}; update paceline", database.name(),
                     version, newest);
  }
  return version;
}

} // namespace

std::span<const char* const> history_migrations() {
  return k_migrations;
}

const std::vector<MetricColumns>& metric_columns() {
  static const std::vector<MetricColumns> all = [] {
    std::vector<MetricColumns> columns;
    for (const Metric metric : k_metrics) {
      MetricColumns& one = columns.emplace_back(MetricColumns{metric, std::string(name_of(metric))});
      if (has_interval(metric)) {
        one.low = one.value + std::string(k_low_ending);
        one.high = one.value + std::string(k_high_ending);
      }
    }
    return columns;
  }();
  return all;
}

Result<> migrate(Database& database, std::span<const char* const> migrations) {
  std::size_t version = 0;
  const auto read_version = [&]() -> Result<> {
    version = TRY(version_of(database, migrations.size()));
    return {};
  };
  TRY(database.reading(read_version));
  if (version == migrations.size()) {
    return {};
  }
  return database.writing([&]() -> Result<> {
    TRY(read_version()); // another process may have come first
    for (const char* script : migrations.subspan(version)) {
      TRY(database.script(script));
    }
    return database.script(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", k_application_id, migrations.size())
        .c_str());
  });
}

} // namespace paceline
