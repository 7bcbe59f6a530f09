#pragma once

// What a report says, apart from how any format shows it. All text in it is plain: each renderer escapes.

#include "base/text.hpp"

#include <cstdint>
#include <variant>

namespace paceline {

enum class Tone : std::uint8_t { plain, good, bad, caution, muted, strong };

struct Span {
  std::string text;
  Tone tone = Tone::plain;
};

struct Heading {
  std::string text;
  Tone tone = Tone::strong;
};

// What follows no longer belongs to the last heading.
struct SectionEnd {};

struct Line {
  std::vector<Span> spans;
};

// Text whose line breaks matter, such as a tool's words or a command.
struct Quote {
  std::string text;
};

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string title;
  Align align = Align::left;
  bool expendable = false; // left out, from the right, if the terminal is too narrow
};

// A column without any text is left out.
struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Span>> rows;
};

using Block = std::variant<Heading, SectionEnd, Line, Quote, Table>;
using Document = std::vector<Block>;

inline Line line_of(std::string text, Tone tone = Tone::plain) {
  return {{{std::move(text), tone}}};
}

Table without_empty_columns(Table table);

struct TextStyle {
  bool colour = false;
  std::size_t width = 0; // of the terminal; 0 for no limit
};

std::string render_text(const Document& document, TextStyle style);

std::string render_markdown(const Document& document);

// For HTML and XML, in text and in quoted attributes. What XML forbids is left out.
std::string escape_markup(std::string_view text);

// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string render_csv(const std::vector<Strings>& rows);

} // namespace paceline
