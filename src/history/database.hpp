#pragma once

#include "base/files.hpp"

#include <functional>
#include <map>
#include <memory>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace paceline {

// As much of SQLite as the history needs.

using SqlValue = std::variant<std::nullptr_t, std::int64_t, double, std::string_view>;

struct NamedSqlValue {
  std::string_view column;
  SqlValue value;
};

// The place of a column in the rows of one query.
enum class SqlColumn : int {}; // NOLINT(performance-enum-size): SQLite's own type

// Valid only during the RowReader call. Asking for a column that the query lacks is a bug, and throws.
class SqlRow {
public:
  using Columns = std::map<std::string_view, SqlColumn>;

  SqlRow(sqlite3_stmt* statement, const Columns& columns) : m_statement(statement), m_columns(columns) {}

  std::int64_t integer(std::string_view name) const { return integer(column(name)); }
  std::optional<double> real(std::string_view name) const { return real(column(name)); }
  std::string_view text(std::string_view name) const { return text(column(name)); } // empty for null

  // A reader of many rows looks each name up once.
  SqlColumn column(std::string_view name) const { return m_columns.at(name); }
  std::int64_t integer(SqlColumn column) const;
  std::optional<double> real(SqlColumn column) const;
  std::string_view text(SqlColumn column) const;

private:
  sqlite3_stmt* m_statement;
  const Columns& m_columns;
};

class Database {
public:
  using RowReader = std::function<void(const SqlRow&)>;

  static Result<Database> open(const fs::path& file);

  // What is written to it is lost when it is closed.
  Result<Database> copy_in_memory();

  // Any number of statements, without parameters.
  Result<> script(const char* sql);
  // Each statement is prepared once.
  Result<> query(std::string_view sql, const std::vector<SqlValue>& parameters = {},
                 const RowReader& read_row = {});
  // The first column of the first row.
  Result<std::optional<std::int64_t>> integer(std::string_view sql,
                                              const std::vector<SqlValue>& parameters = {});
  // Returns false if the row's key already exists. Table and column names are not escaped, so they must not
  // come from user input.
  Result<bool> insert(std::string_view table, const std::vector<NamedSqlValue>& row);

  // All that `work` writes is kept, or none of it. Other writers wait.
  Result<> writing(const std::function<Result<>()>& work) { return transaction("BEGIN IMMEDIATE", work); }
  // `work` sees one state of the file.
  Result<> reading(const std::function<Result<>()>& work) { return transaction("BEGIN", work); }

  const std::string& name() const { return m_name; }

private:
  Database(sqlite3* connection, std::string name);

  Result<> transaction(const char* begin, const std::function<Result<>()>& work);
  Failed error() const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> m_connection;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>, std::less<>> m_statements;
  std::string m_name;
};

} // namespace paceline
