#include "report/document/document.hpp"

#include <fmt/core.h>

namespace paceline {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (c == '<' || c == '&' || c == '@') { // as entities, since a backslash does not stop a mention
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += contains("\\`*_[]>|#$~", {&c, 1}) ? "\\" : "";
      result += c == '\n' ? ' ' : c;
    }
  }
  return result;
}

std::string marked(const Span& span) {
  const std::string_view core = trim(span.text);
  if (core.empty() || (span.tone != Tone::bad && span.tone != Tone::strong)) {
    return escaped(span.text);
  }
  return fmt::format("{}**{}**{}", span.text.starts_with(' ') ? " " : "", escaped(core),
                     span.text.ends_with(' ') ? " " : "");
}

std::string markdown_of(const Heading& heading) {
  return fmt::format("### {}\n\n", escaped(heading.text));
}

// Markdown can neither draw nor sort.
template <typename Other>
std::string markdown_of(const Other& /*block*/) {
  return {};
}

std::string markdown_of(const Line& line) {
  std::string text;
  for (const Span& span : line.spans) {
    text += marked(span);
  }
  return text + "\n\n";
}

// Indented, so that nothing inside can end the block.
std::string markdown_of(const Quote& quote) {
  std::string text = printable(quote.text);
  text.erase(text.find_last_not_of(" \t\n") + 1).erase(0, text.find_first_not_of('\n'));
  return fmt::format("    {}\n\n", replace_all(text, "\n", "\n    "));
}

std::string markdown_of(const Table& full) {
  const Table table = without_empty_columns(full);
  if (table.columns.empty()) {
    return {};
  }
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    text += fmt::format(" {} |", escaped(column.title));
    rule += column.align == Align::right ? "--:|" : "---|";
  }
  text += "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    for (const Span& cell : row) {
      text += fmt::format("| {} ", marked(cell));
    }
    text += "|\n";
  }
  return text + "\n";
}

} // namespace

std::string render_markdown(const Document& document) {
  std::string text;
  for (const Block& block : document) {
    text += std::visit([](const auto& part) { return markdown_of(part); }, block);
  }
  return without_ci_commands(text);
}

} // namespace paceline
