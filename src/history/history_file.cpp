#include "history/history_file.hpp"

#include "base/enum.hpp"
#include "base/json/fields.hpp"
#include "history/schema.hpp"
#include "plan/case.hpp"
#include "record/reading.hpp"

#include <cmath>

namespace paceline {
namespace {

SqlValue measured(Metric metric, double value) {
  return std::isfinite(value) && is_possible(metric, value) ? SqlValue(value) : SqlValue();
}

Result<std::int64_t> id_of(Database& history, const char* select, const char* insert,
                           const std::vector<SqlValue>& key) {
  const auto known = TRY(history.integer(select, key));
  return known ? *known : TRY(history.integer(insert, key)).value_or(0);
}

Result<std::string> kernel_times(Database& history, const CaseResult& result) {
  Strings members;
  for (const KernelTime& kernel : result.kernels) {
    const auto id = TRY(id_of(history, "SELECT id FROM kernels WHERE name = ?",
                              "INSERT INTO kernels (name) VALUES (?) RETURNING id", {kernel.name}));
    members.push_back(fmt::format("\"{}\":{}", id, kernel.time.count()));
  }
  return fmt::format("{{{}}}", join(members, ","));
}

Result<SqlValue> setup_id(Database& history, const CaseResult& result, const ToolchainRecord& tools) {
  const Setup& setup = result.setup;
  if (setup.module_sha256.empty() && tools.version.empty()) {
    return SqlValue();
  }
  std::string flags =
    fmt::format("{} {} {}", setup.driver, shell_line(setup.flags), shell_line(setup.run_flags));
  // So that the series has a mark where the way of measuring changed.
  if (result.measurement && result.measurement->quantile != k_usual_quantile) {
    flags += fmt::format(" quantile {}", result.measurement->quantile);
  }
  const std::string inputs = fmt::format("{} {} {}", setup.function, setup.source_sha256.substr(0, 16),
                                         setup.inputs_sha256.substr(0, 16));
  const std::string toolchain = tools.version.empty()
                                  ? setup.compiler_sha256.substr(0, 12)
                                  : fmt::format("{} {}", tools.version, tools.commit.substr(0, 8));
  return SqlValue(TRY(id_of(history, "SELECT id FROM setups WHERE flags = ? AND inputs = ? AND toolchain = ?",
                            "INSERT INTO setups (flags, inputs, toolchain) VALUES (?, ?, ?) RETURNING id",
                            {flags, inputs, trim(toolchain)})));
}

// Without the figures that would mislead in its series.
CaseResult as_stored(CaseResult result, const Record& record) {
  if (result.measured_on || record.command == RecordKind::test) {
    return {.id = result.id,
            .machine = result.machine,
            .status = result.measured_on ? CaseSkipped{} : result.status};
  }

  const Profile profile = result.profile.value_or(Profile{ProfileStatus::complete});
  if (profile.status != ProfileStatus::complete) {
    result.kernels.clear();
  }
  for (const Overhead what : k_overheads) { // they are drawn among the kernels
    if (profile.overhead[what] > 0ns) {
      result.kernels.push_back({.name = title_of(what), .time = profile.overhead[what]});
    }
  }
  return result;
}

// Returns whether the result was new.
Result<bool> add_result(Database& history, std::int64_t run, const CaseResult& result,
                        const ToolchainRecord& tools) {
  const std::int64_t case_id =
    TRY(id_of(history, "SELECT id FROM cases WHERE name = ? AND machine = ?",
              "INSERT INTO cases (name, machine) VALUES (?, ?) RETURNING id", {result.id, result.machine}));
  const bool has_setup = result.outcome() == Outcome::pass || result.compile;
  const std::string kernels = TRY(kernel_times(history, result));
  const SqlValue setup = has_setup ? TRY(setup_id(history, result, tools)) : SqlValue();
  std::vector<NamedSqlValue> row{{"run", run},
                                 {"case_id", case_id},
                                 {"setup", setup},
                                 {"outcome", name_of(result.outcome())},
                                 {"kernels", kernels}};
  for (const MetricColumns& columns : metric_columns()) {
    const std::optional<Reading> reading = reading_of(result, columns.metric);
    if (!reading || reading->is_stale) {
      continue;
    }
    row.push_back({columns.value, measured(columns.metric, reading->value)});
    if (reading->interval) {
      row.push_back({columns.low, measured(columns.metric, reading->interval->low)});
      row.push_back({columns.high, measured(columns.metric, reading->interval->high)});
    }
  }
  return history.insert("results", row);
}

Result<bool> add_run(Database& history, const Record& record, double position) {
  const ToolchainRecord tools = record.toolchains.head.value_or(ToolchainRecord());
  const std::string arguments = to_json(record.arguments).dump();
  TRY(history.insert("runs", {{"run_id", record.run_id},
                              {"command", name_of(record.command)},
                              {"arguments", arguments},
                              {"revision", record.revision.id},
                              {"position", position},
                              {"branch", record.revision.branch},
                              {"started", record.started},
                              {"version", tools.version}}));
  const std::int64_t run =
    TRY(history.integer("SELECT id FROM runs WHERE run_id = ?", {record.run_id})).value_or(0);
  bool has_news = false;
  for (const CaseResult& result : record.cases) {
    has_news |= TRY(add_result(history, run, as_stored(result, record), tools));
  }
  return has_news;
}

// Positions for the records' revisions. Revisions that the history already has, perhaps from another machine,
// keep theirs, and the others are interpolated.
Result<std::vector<double>> positions_of(Database& history, const std::vector<Record>& records) {
  std::vector<std::optional<double>> known(records.size());
  for (std::size_t i = 0; i < records.size(); ++i) {
    TRY(history.query("SELECT min(position) AS first FROM runs WHERE revision = ?", {records[i].revision.id},
                      [&](const SqlRow& row) { known[i] = row.real("first"); }));
    known[i] = records[i].revision.order != 0 ? static_cast<double>(records[i].revision.order) : known[i];
  }
  double newest = 0;
  TRY(history.query("SELECT max(position) AS last FROM runs", {},
                    [&](const SqlRow& row) { newest = row.real("last").value_or(0); }));
  std::vector<double> positions;
  for (auto own = known.begin(); own != known.end(); ++own) {
    const auto next = std::find_if(
      own, known.end(), [](const std::optional<double>& position) { return position.has_value(); });
    const auto distance = static_cast<double>(next - own);
    if (next == known.end()) {
      positions.push_back(std::max(newest, positions.empty() ? 0 : positions.back()) + 1);
    } else if (const double anchor = next->value_or(0); positions.empty() || next == own) {
      positions.push_back(anchor - distance);
    } else {
      positions.push_back(std::lerp(positions.back(), anchor, 1 / (distance + 1)));
    }
  }
  return positions;
}

// Expands the prefix `name` to the one matching value that `sql` returns. An exact match wins over longer
// ones.
Result<std::optional<std::string>> complete_name(Database& history, const char* sql,
                                                 const std::string& name) {
  Strings matches;
  TRY(history.query(sql, {name}, [&](const SqlRow& row) { matches.emplace_back(row.text("name")); }));
  if (matches.size() > 1 && !has(matches, name)) {
    return bad_input("'{}' could be {} or {}; give more of it", name, matches[0], matches[1]);
  }
  return matches.empty() ? std::nullopt : std::optional(matches.size() == 1 ? matches.front() : name);
}

Result<std::string> revision_named(Database& history, const std::string& name) {
  const auto revision = TRY(
    complete_name(history, "SELECT DISTINCT revision AS name FROM runs WHERE instr(revision, ?) = 1", name));
  return revision ? Result<std::string>(*revision)
                  : bad_input("{} has no revision or run '{}'; `paceline history steps` names revisions",
                              history.name(), name);
}

} // namespace

Result<Database> open_history(const fs::path& file, IfMissing if_missing) {
  if (!is_file(file) && (if_missing == IfMissing::fail || is_folder(file))) {
    return bad_input(
      "there is no history file {}; `paceline run --history FILE` and `paceline history add` make one",
      display_path(absolute_path(file)));
  }
  TRY(make_folder(absolute_path(file).parent_path()));
  Database history = TRY(Database::open(file));
  const Result<> migrated = migrate(history, history_migrations());
  if (migrated) {
    return history;
  }
  if (migrated.error().kind != ErrorKind::disk || size_of(file) == 0) {
    return Failed(migrated.error());
  }
  // An older file that cannot be written can still be read.
  Database copy = TRY(history.copy_in_memory());
  TRY(migrate(copy, history_migrations()));
  TRY(copy.script("PRAGMA query_only = ON"));
  return copy;
}

Result<std::size_t> add_runs(Database& history, const std::vector<Record>& records) {
  std::size_t added = 0;
  TRY(history.writing([&]() -> Result<> {
    const std::vector<double> positions = TRY(positions_of(history, records));
    for (std::size_t i = 0; i < records.size(); ++i) {
      added += TRY(add_run(history, records[i], positions[i])) ? 1U : 0U;
    }
    return {};
  }));
  return added;
}

Result<std::size_t> exclude_runs(Database& history, const std::string& name, const std::string& reason) {
  const Result<std::string> revision = revision_named(history, name);
  const auto run_id =
    revision
      ? std::nullopt
      : TRY(complete_name(history, "SELECT run_id AS name FROM runs WHERE instr(run_id, ?) = 1", name));
  if (!revision && !run_id) {
    return Failed(revision.error());
  }
  std::size_t count = 0;
  TRY(history.query(run_id ? "UPDATE runs SET excluded = ? WHERE run_id = ? RETURNING id"
                           : "UPDATE runs SET excluded = ? WHERE revision = ? RETURNING id",
                    {reason, run_id ? *run_id : *revision}, [&](const SqlRow& /*row*/) { ++count; }));
  return count;
}

Result<std::size_t> accept_level(Database& history, const Acceptance& acceptance) {
  const bool is_release =
    TRY(history.integer("SELECT 1 FROM runs WHERE version = ?", {acceptance.revision})).has_value();
  const std::string revision =
    is_release ? acceptance.revision : TRY(revision_named(history, acceptance.revision));
  const std::string now = utc_now("%FT%TZ");
  std::vector<std::int64_t> cases;
  TRY(history.query("SELECT DISTINCT case_id, name FROM runs JOIN results ON run = runs.id JOIN cases ON "
                    "cases.id = case_id WHERE ?1 IN (revision, version)",
                    {revision}, [&](const SqlRow& row) {
                      if (passes_filters(acceptance.filters, row.text("name"))) {
                        cases.push_back(row.integer("case_id"));
                      }
                    }));
  if (cases.empty()) {
    return fail(ErrorKind::nothing_selected,
                "no case of revision {} matches; a filter matches a whole id, as in 'mlp/*'", revision);
  }
  TRY(history.writing([&]() -> Result<> {
    for (const std::int64_t id : cases) {
      for (const Metric metric : k_metrics) {
        if (acceptance.metric.value_or(metric) == metric) {
          TRY(history.insert("accepted", {{"case_id", id},
                                          {"metric", name_of(metric)},
                                          {"revision", revision},
                                          {"reason", acceptance.reason},
                                          {"time", now}}));
        }
      }
    }
    return {};
  }));
  return cases.size();
}

} // namespace paceline
