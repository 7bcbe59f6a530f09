#include "report/document/document.hpp"

#include <fmt/core.h>

#include <array>

namespace paceline {
namespace {

std::string html_of(const Span& span) {
  return span.tone == Tone::plain
           ? escape_markup(span.text)
           : fmt::format(R"(<span class="{}">{}</span>)", name_of(span.tone), escape_markup(span.text));
}

std::string html_of(const Heading& heading) {
  return fmt::format("<h3 class=\"{}\">{}</h3>\n", name_of(heading.tone), escape_markup(heading.text));
}

std::string html_of(const SectionEnd& /*end*/) {
  return {};
}

std::string html_of(const Line& line) {
  std::string html = "<p>";
  for (const Span& span : line.spans) {
    html += html_of(span);
  }
  return html + "</p>\n";
}

std::string html_of(const Quote& quote) {
  return fmt::format("<pre>{}</pre>\n", escape_markup(quote.text));
}

std::string html_of(const Commands& commands) {
  return commands.lines.empty() ? ""
                                : fmt::format("<details><summary>Commands</summary>{}</details>\n",
                                              html_of(Quote{join(commands.lines, "\n")}));
}

std::string html_of(const Plot& plot) {
  return render_svg(plot);
}

std::string html_of(const Table& full) {
  const Table table = without_empty_columns(full);
  const auto cell = [&](const char* tag, std::size_t column, const Span& span) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       table.columns[column].align == Align::right ? R"( class="number")" : "",
                       html_of(span));
  };
  std::string html = R"(<div class="scroll" tabindex="0"><table><tr>)";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    html += cell("th", i, {table.columns[i].title});
  }
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += cell("td", i, row[i]);
    }
  }
  return table.rows.empty() ? "" : html + "</tr></table></div>\n";
}

} // namespace

std::string render_html(const Document& document) {
  std::string html;
  for (const Block& block : document) {
    html += std::visit([](const auto& part) { return html_of(part); }, block);
  }
  return html;
}

} // namespace paceline
