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

// Valid only during the call that is given it.
class SqlRow {
public:
  explicit SqlRow(sqlite3_stmt* statement) : m_statement(statement) {}

  std::int64_t integer(int column) const;
  std::optional<double> real(int column) const;
  std::string_view text(int column) const; // empty for null

private:
  sqlite3_stmt* m_statement;
};

class Database {
public:
  using RowReader = std::function<void(const SqlRow&)>;

  static Result<Database> open(const fs::path& file);

  // Any number of statements, without parameters.
  Result<> script(const char* sql);
  // `sql` must be a literal: it is prepared once, and found again by its address.
  Result<> query(const char* sql, const std::vector<SqlValue>& parameters = {},
                 const RowReader& read_row = {});
  // The first column of the first row.
  Result<std::optional<std::int64_t>> integer(const char* sql, const std::vector<SqlValue>& parameters = {});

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
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> m_statements;
  std::string m_name;
};

} // namespace paceline
