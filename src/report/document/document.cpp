#include "report/document/document.hpp"

#include <fmt/core.h>

namespace paceline {

Document in_terminal_order(const Report& report, Detail detail) {
  constexpr std::size_t k_most_findings = 10;
  Document document;
  const auto add_section = [&](const Document& section) {
    append(document, section);
    document.emplace_back(SectionEnd{});
  };
  if (detail == Detail::everything) {
    add_section(report.details);
  }
  if (!report.title.empty()) {
    document.emplace_back(line_of(report.title, Tone::strong));
  }
  add_section(report.overview);
  if (!report.warnings.empty()) {
    document.emplace_back(Heading{"Warnings", Tone::caution});
    add_section(report.warnings);
  }
  document.insert(document.end(), report.caveats.begin(), report.caveats.end());
  if (!report.totals.spans.empty()) {
    document.emplace_back(report.totals);
  }
  const std::size_t all = report.findings.size();
  const std::size_t shown = detail == Detail::everything ? all : std::min(all, k_most_findings);
  if (shown < all) {
    document.emplace_back(line_of(
      fmt::format("These are the first {} of {} findings; --verbose shows all.", shown, all), Tone::muted));
  }
  document.insert(document.end(), report.findings.rend() - static_cast<std::ptrdiff_t>(shown),
                  report.findings.rend());
  return document;
}

Document body_of(const Finding& finding) {
  Document body;
  if (!finding.quote.empty()) {
    body.emplace_back(Quote{finding.quote});
  }
  body.insert(body.end(), finding.notes.begin(), finding.notes.end());
  if (!finding.command.empty()) {
    append(body, {line_of(finding.purpose + ", run:"), ShellCommand{finding.command}});
  }
  return body;
}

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
