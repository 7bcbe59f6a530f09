#include "report/document.hpp"

namespace paceline {

Table without_empty_columns(Table table) {
  for (auto& row : table.rows) {
    row.resize(table.columns.size());
  }
  for (std::size_t column = table.columns.size(); column-- > 0;) {
    if (std::ranges::all_of(table.rows, [&](const auto& row) { return row[column].text.empty(); })) {
      const auto offset = static_cast<std::ptrdiff_t>(column);
      table.columns.erase(table.columns.begin() + offset);
      for (auto& row : table.rows) {
        row.erase(row.begin() + offset);
      }
    }
  }
  return table;
}

} // namespace paceline
