#include "report/document/document.hpp"

#include <fmt/core.h>

#include <cctype>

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

// Nothing can be escaped between backticks, so only what needs no escape goes there.
bool fits_code_span(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains("-_=./:,+%", {&c, 1});
  });
}

std::string marked(const Span& span) {
  if (span.tone == Tone::literal && fits_code_span(span.text)) {
    return fmt::format("`{}`", span.text);
  }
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

std::string markdown_of(const Item& item) {
  return "- " + markdown_of(item.line);
}

// Indented, so that nothing inside can end the block.
std::string markdown_of(const Quote& quote) {
  std::string text = printable(quote.text);
  text.erase(text.find_last_not_of(" \t\n") + 1).erase(0, text.find_first_not_of('\n'));
  return fmt::format("    {}\n\n", replace_all(text, "\n", "\n    "));
}

std::string markdown_of(const Snippet& snippet) {
  return markdown_of(Quote{snippet.text});
}

std::string markdown_of(const ShellCommand& command) {
  return markdown_of(Quote{command.line});
}

std::string markdown_of(const Finding& finding) {
  return markdown_of(finding.sentence) + render_markdown(body_of(finding));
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

std::string render_markdown(const Report& report, std::size_t most_bytes) {
  constexpr std::size_t k_findings_in_view = 10;
  std::string text;
  bool is_full = false;
  const auto add = [&](const Document& blocks, std::string_view folded_title = "") {
    std::string section;
    for (const Block& block : blocks) {
      const std::string more = is_full ? "" : render_markdown(Document{block});
      is_full = is_full || text.size() + section.size() + more.size() > most_bytes;
      section += is_full ? "" : more;
    }
    text += folded_title.empty() || section.empty()
              ? section
              : fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", folded_title, section);
  };
  if (!report.title.empty()) {
    add({Heading{"paceline " + report.title}});
  }
  if (!report.totals.spans.empty()) {
    add({report.totals});
  }
  add({report.caveats.begin(), report.caveats.end()});
  const auto folded = report.findings.begin() +
                      static_cast<std::ptrdiff_t>(std::min(report.findings.size(), k_findings_in_view));
  add({report.findings.begin(), folded});
  add(report.overview);
  add(report.warnings, "Warnings");
  add({folded, report.findings.end()}, "More findings");
  add(report.details, "Details");
  return is_full ? text + "The rest is too long to show here.\n\n" : text;
}

} // namespace paceline
