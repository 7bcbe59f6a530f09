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

std::string html_of(const Item& item) {
  return html_of(item.line);
}

std::string html_of(const Quote& quote) {
  return fmt::format("<pre>{}</pre>\n", escape_markup(quote.text));
}

std::string html_of(const Snippet& snippet) {
  return html_of(Quote{snippet.text});
}

// Each word is a literal, because a browser would break a flag at any of its hyphens.
std::string html_of(const ShellCommand& command) {
  Strings words;
  for (const std::string_view word : split(command.line, ' ')) {
    words.push_back(html_of(Span{std::string(word), Tone::literal}));
  }
  return fmt::format("<pre>{}</pre>\n", join(words, " "));
}

std::string html_of(const Finding& finding) {
  return fmt::format("<div class=\"finding\">{}{}</div>\n", html_of(finding.sentence),
                     render_html(body_of(finding)));
}

std::string html_of(const CommandLog& commands) {
  return commands.lines.empty() ? ""
                                : fmt::format("<details><summary>Commands</summary>{}</details>\n",
                                              html_of(Quote{join(commands.lines, "\n")}));
}

std::string html_of(const Plot& plot) {
  return render_svg(plot);
}

std::string html_of(const Roofline& plot) {
  return render_svg(plot);
}

enum class Titles : std::uint8_t { plain, buttons };

std::string html_of(const Table& full, Titles titles = Titles::plain) {
  const Table table = without_empty_columns(full);
  const auto style = [&](std::size_t column) {
    const Align align = table.columns[column].align;
    return align == Align::left ? ""
                                : fmt::format(R"( class="{}")", align == Align::right ? "number" : "note");
  };
  std::string html = R"(<div class="scroll" tabindex="0"><table><tr>)";
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const std::string title = escape_markup(table.columns[i].title);
    html += fmt::format("<th{}>{}</th>", style(i),
                        titles == Titles::buttons ? fmt::format("<button>{}</button>", title) : title);
  }
  for (const auto& row : table.rows) {
    html += "</tr>\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::optional<double> order = titles == Titles::buttons ? row[i].order : std::nullopt;
      html += fmt::format("<td{}{}>{}</td>", style(i),
                          order ? fmt::format(R"( data-order="{:g}")", *order) : "", html_of(row[i]));
    }
  }
  return table.rows.empty() ? "" : html + "</tr></table></div>\n";
}

std::string html_of(const Listing& listing) {
  return listing.table.rows.empty()
           ? ""
           : fmt::format("<details class=\"listing\"><summary>{}</summary>{}</details>\n",
                         escape_markup(listing.title), html_of(listing.table, Titles::buttons));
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
