#include "report/document/document.hpp"

#include <fmt/core.h>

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

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char c : replace_all(replace_all(printable(text), "\uFFFE", ""), "\uFFFF", "")) {
    if (contains("<>&\"'", {&c, 1})) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return replace_all(replace_all(escaped, "::", "&#58;:"), "##[", "##&#91;");
}

std::string without_ci_commands(std::string_view text) {
  std::string inert = replace_all(text, "##[", "##\u200B["); // a space without width
  for (std::size_t at = inert.find("::"); at != std::string::npos; at = inert.find("::", at + 2)) {
    const std::size_t before = at == 0 ? std::string::npos : inert.find_last_not_of(" \t", at - 1);
    if (before == std::string::npos || inert[before] == '\n') {
      inert.insert(at, "\u200B");
    }
  }
  return inert;
}

} // namespace paceline
