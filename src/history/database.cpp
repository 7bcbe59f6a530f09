#include "history/database.hpp"

#include "base/interrupt.hpp"

#include <sqlite3.h>

namespace paceline {
namespace {

struct Binder {
  sqlite3_stmt* statement;
  int index;

  int operator()(std::nullptr_t) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::string_view value) const {
    return sqlite3_bind_text64(statement, index, value.empty() ? "" : std::to_address(value.begin()),
                               value.size(), nullptr, SQLITE_UTF8);
  }
};

SqlRow::Columns columns_of(sqlite3_stmt* statement) {
  SqlRow::Columns columns;
  for (int index = 0; index < sqlite3_column_count(statement); ++index) {
    columns.emplace(sqlite3_column_name(statement, index), SqlColumn{index});
  }
  return columns;
}

int wait_for_other_writer(void* /*context*/, int waits) {
  constexpr Duration k_pause = 10ms;
  return static_cast<int>(waits < 10min / k_pause && sleep_for(k_pause));
}

} // namespace

std::int64_t SqlRow::integer(SqlColumn column) const {
  return sqlite3_column_int64(m_statement, static_cast<int>(column));
}

std::optional<double> SqlRow::real(SqlColumn column) const {
  const auto index = static_cast<int>(column);
  return sqlite3_column_type(m_statement, index) == SQLITE_NULL
           ? std::nullopt
           : std::optional(sqlite3_column_double(m_statement, index));
}

std::string_view SqlRow::text(SqlColumn column) const {
  const auto index = static_cast<int>(column);
  const auto* const start = static_cast<const char*>(sqlite3_column_blob(m_statement, index));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(m_statement, index))};
}

Database::Database(sqlite3* connection, std::string name)
  : m_connection(connection, sqlite3_close), m_name(std::move(name)) {}

Result<Database> Database::open(const fs::path& file) {
  sqlite3* connection = nullptr;
  const int status =
    sqlite3_open_v2(absolute_path(file).c_str(), &connection,
                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database(connection, display_path(absolute_path(file)));
  if (status != SQLITE_OK) {
    return database.error();
  }
  sqlite3_busy_handler(connection, wait_for_other_writer, nullptr);
  return database;
}

Result<Database> Database::copy_in_memory() {
  sqlite3* connection = nullptr;
  sqlite3_open(":memory:", &connection);
  Database copy(connection, m_name);
  sqlite3_backup* const backup = sqlite3_backup_init(connection, "main", m_connection.get(), "main");
  const bool is_whole = backup != nullptr && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
  sqlite3_backup_finish(backup);
  if (!is_whole) {
    return copy.error();
  }
  return copy;
}

Failed Database::error() const {
  const int code = sqlite3_errcode(m_connection.get());
  const char* const message = sqlite3_errmsg(m_connection.get());
  if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT) {
    return bad_input(
      "{} is damaged or is no history file ({}); `paceline history add` makes a new one from records", m_name,
      message);
  }
  return fail(code == SQLITE_FULL || code == SQLITE_READONLY || code == SQLITE_IOERR ? ErrorKind::disk
                                                                                     : ErrorKind::unavailable,
              "cannot use the history {}: {}", m_name, message);
}

Result<> Database::script(const char* sql) {
  return sqlite3_exec(m_connection.get(), sql, nullptr, nullptr, nullptr) == SQLITE_OK ? Result<>() : error();
}

Result<> Database::query(std::string_view sql, const std::vector<SqlValue>& parameters,
                         const RowReader& read_row) {
  auto known = m_statements.find(sql);
  if (known == m_statements.end()) {
    const std::string text(sql);
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(m_connection.get(), text.c_str(), -1, &prepared, nullptr) != SQLITE_OK) {
      return error();
    }
    known = m_statements.try_emplace(text, prepared, sqlite3_finalize).first;
  }
  sqlite3_stmt* const statement = known->second.get();
  for (int index = 1; const SqlValue& parameter : parameters) {
    if (std::visit(Binder{statement, index++}, parameter) != SQLITE_OK) {
      return error();
    }
  }
  int status = sqlite3_step(statement);
  const SqlRow::Columns columns = columns_of(statement); // the first step may invalidate earlier column names
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (read_row) {
      read_row(SqlRow(statement, columns));
    }
  }
  Result<> result = status == SQLITE_DONE ? Result<>() : error();
  sqlite3_reset(statement);
  return result;
}

Result<std::optional<std::int64_t>> Database::integer(std::string_view sql,
                                                      const std::vector<SqlValue>& parameters) {
  std::optional<std::int64_t> first;
  TRY(query(sql, parameters, [&](const SqlRow& row) { first = first.value_or(row.integer(SqlColumn{0})); }));
  return first;
}

Result<bool> Database::insert(std::string_view table, const std::vector<NamedSqlValue>& row) {
  std::string columns;
  std::string marks;
  std::vector<SqlValue> values;
  for (const auto& [column, value] : row) {
    columns.append(values.empty() ? "" : ", ").append(column);
    marks.append(values.empty() ? "?" : ", ?");
    values.push_back(value);
  }
  TRY(query(fmt::format("INSERT OR IGNORE INTO {} ({}) VALUES ({})", table, columns, marks), values));
  return sqlite3_changes(m_connection.get()) > 0;
}

Result<> Database::transaction(const char* begin, const std::function<Result<>()>& work) {
  TRY(script(begin));
  Result<> result = work();
  if (result) {
    result = script("COMMIT");
  }
  if (!result) {
    ignore_error(script("ROLLBACK"));
  }
  return result;
}

} // namespace paceline
