#include "report/document/document.hpp"

#include <fmt/core.h>

#include <array>
#include <numeric>
#include <utility>

namespace paceline {
namespace {

std::string_view ansi_code(Tone tone) {
  switch (tone) {
  case Tone::good:
    return "32";
  case Tone::bad:
    return "1;31";
  case Tone::caution:
    return "33";
  case Tone::muted:
    return "2";
  case Tone::strong:
    return "1";
  case Tone::plain:
    break;
  }
  return "";
}

class TextWriter {
public:
  explicit TextWriter(TextStyle style) : m_style(style) {}

  void operator()(const Heading& heading) {
    separate();
    m_text += painted({heading.text, heading.tone}) + "\n";
    m_indent = "  ";
    m_wants_gap = false;
  }

  void operator()(const SectionEnd& /*end*/) {
    m_indent = "";
    separate();
  }

  void operator()(const Line& line) {
    if (std::exchange(m_wants_gap, false)) {
      separate();
    }
    m_text += m_indent;
    for (const Span& span : line.spans) {
      m_text += painted(span);
    }
    m_text += '\n';
  }

  void operator()(const Quote& quote) {
    for (const std::string_view line : split_lines(quote.text)) {
      m_text += fmt::format("{}{}\n", m_indent, printable(line));
    }
  }

  void operator()(const Commands& /*commands*/) {}
  void operator()(const Listing& /*listing*/) {}
  void operator()(const Plot& /*plot*/) {}
  void operator()(const Roofline& /*plot*/) {}

  void operator()(const Table& full) {
    const Table table = fitted(without_empty_columns(without_notes(full)));
    const std::vector<std::size_t> widths = widths_of(table);
    std::vector<Span> titles(table.columns.size());
    std::ranges::transform(table.columns, titles.begin(),
                           [](const Column& column) { return Span{column.title, Tone::muted}; });
    if (m_indent.empty()) {
      separate();
    }
    if (std::ranges::any_of(titles, [](const Span& title) { return !title.text.empty(); })) {
      write_row(table, widths, titles);
    }
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      write_row(table, widths, table.rows[row]);
      write_notes(full, full.rows[row]);
    }
    m_wants_gap = m_indent.empty();
  }

  std::string finish() { return std::move(m_text); }

private:
  static std::string one_line(std::string_view text) {
    return replace_all(replace_all(printable(text), "\n", " "), "\t", " ");
  }

  static Table without_notes(Table table) {
    for (auto& row : table.rows) {
      for (std::size_t i = 0; i < std::min(row.size(), table.columns.size()); ++i) {
        row[i] = table.columns[i].align == Align::below ? Span() : row[i];
      }
    }
    return table;
  }

  static std::vector<std::size_t> widths_of(const Table& table) {
    std::vector<std::size_t> widths;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      widths.push_back(display_width(table.columns[i].title));
      for (const auto& row : table.rows) {
        widths[i] = std::max(widths[i], display_width(one_line(row[i].text)));
      }
    }
    return widths;
  }

  Table fitted(Table table) const {
    const std::vector<std::size_t> widths = widths_of(table);
    std::size_t total = std::reduce(widths.begin(), widths.end(), m_indent.size()) + (2 * widths.size());
    for (std::size_t i = widths.size(); m_style.width != 0 && total > m_style.width + 2 && i-- > 0;) {
      if (table.columns[i].expendable) {
        total -= widths[i] + 2;
        std::ranges::for_each(table.rows, [&](auto& row) { row[i] = {}; });
      }
    }
    return without_empty_columns(std::move(table));
  }

  std::string painted(const Span& span) const {

    const bool plain = !m_style.colour || span.tone == Tone::plain || span.text.empty();
    return plain ? one_line(span.text)
                 : fmt::format("\x1B[{}m{}\x1B[0m", ansi_code(span.tone), one_line(span.text));
  }

  void separate() {
    if (!m_text.empty() && !m_text.ends_with("\n\n")) {
      m_text += '\n';
    }
  }

  void write_row(const Table& table, const std::vector<std::size_t>& widths, const std::vector<Span>& row) {
    std::string line = m_indent;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string padding(widths[i] - display_width(one_line(row[i].text)), ' ');
      line +=
        (table.columns[i].align == Align::right ? padding + painted(row[i]) : painted(row[i]) + padding) +
        "  ";
    }
    m_text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }

  void write_notes(const Table& table, const std::vector<Span>& row) {
    for (std::size_t i = 0; i < std::min(row.size(), table.columns.size()); ++i) {
      if (table.columns[i].align == Align::below && !row[i].text.empty()) {
        m_text += fmt::format("{}    {}\n", m_indent, painted(row[i]));
      }
    }
  }

  TextStyle m_style;
  std::string m_text;
  std::string m_indent;
  bool m_wants_gap = false;
};

} // namespace

std::string render_text(const Document& document, TextStyle style) {
  TextWriter writer(style);
  for (const Block& block : document) {
    std::visit(writer, block);
  }
  return without_ci_commands(writer.finish());
}

} // namespace paceline
