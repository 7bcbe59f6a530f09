#include "report/document/document.hpp"
#include "report/document/table_layout.hpp"
#include "report/document/wrap.hpp"

#include <fmt/core.h>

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
  case Tone::literal:
    break;
  }
  return "";
}

class TextWriter {
public:
  explicit TextWriter(TextStyle style) : m_style(style) {}

  void operator()(const Heading& heading) { start_section(line_of(heading.text, heading.tone)); }

  void operator()(const SectionEnd& /*end*/) {
    m_indent = 0;
    m_wants_gap = true;
  }

  void operator()(const Line& line) {
    std::ranges::for_each(wrapped(line, room()), [&](const Line& part) { write(part); });
  }

  void operator()(const Item& item) {
    std::string bullet = "- ";
    for (Line part : wrapped(item.line, room(bullet.size()))) {
      part.spans.insert(part.spans.begin(), {std::exchange(bullet, "  ")});
      write(part);
    }
  }

  void operator()(const Quote& quote) { write_inset(wrapped(quote.text, room(k_step))); }
  void operator()(const Snippet& snippet) { write_inset(wrapped(snippet.text, 0)); }
  void operator()(const ShellCommand& command) { write_inset(wrapped(command, room(k_step))); }

  void operator()(const Finding& finding) {
    start_section(finding.sentence);
    for (const Block& block : body_of(finding)) {
      std::visit(*this, block);
    }
  }

  void operator()(const Table& table) {
    const bool stands_alone = m_indent == 0;
    m_wants_gap = stands_alone;
    std::ranges::for_each(lines_of(table, room()), [&](const Line& line) { write(line); });
    m_wants_gap = stands_alone;
  }

  void operator()(const CommandLog& /*commands*/) {}
  void operator()(const Listing& /*listing*/) {}
  void operator()(const Plot& /*plot*/) {}
  void operator()(const Roofline& /*plot*/) {}

  std::string finish() { return std::move(m_text); }

private:
  static constexpr std::size_t k_step = 2; // of the indentation

  // The columns that are left on a line, or 0 for no limit.
  std::size_t room(std::size_t inset = 0) const {
    return m_style.width == 0 ? 0 : std::max(m_style.width, m_indent + inset + 1) - m_indent - inset;
  }

  void start_section(const Line& first) {
    (*this)(SectionEnd{});
    (*this)(first);
    m_indent = k_step;
  }

  void start_line(std::size_t inset) {
    if (std::exchange(m_wants_gap, false) && !m_text.empty()) {
      m_text += '\n';
    }
    m_text.append(m_indent + inset, ' ');
  }

  void write(const Line& line) {
    start_line(0);
    for (const Span& span : line.spans) {
      const std::string text = on_one_line(span.text);
      const std::string_view code = m_style.colour && !text.empty() ? ansi_code(span.tone) : "";
      m_text += code.empty() ? text : fmt::format("\x1B[{}m{}\x1B[0m", code, text);
    }
    m_text.erase(m_text.find_last_not_of(' ') + 1).push_back('\n');
  }

  void write_inset(const Strings& lines) {
    for (const std::string& line : lines) {
      start_line(k_step);
      m_text += line + '\n';
    }
  }

  TextStyle m_style;
  std::string m_text;
  std::size_t m_indent = 0;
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
