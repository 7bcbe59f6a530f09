#pragma once

// What a report says, apart from how any format shows it. All text in it is plain: each renderer escapes.

#include "base/enum.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <cstdint>
#include <variant>

namespace paceline {

// A `literal` is a path, a flag or a name that people may copy, so it is never broken across lines.
enum class Tone : std::uint8_t { plain, good, bad, caution, muted, strong, literal };

// The classes of the style sheet.
constexpr auto enum_names(Tone /*tag*/) {
  return std::array{"plain", "good", "bad", "caution", "muted", "strong", "literal"};
}

struct Span {
  std::string text;
  Tone tone = Tone::plain;
  std::optional<double> order; // by which a Listing sorts it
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

// A line of a list.
struct Item {
  Line line;
};

// A tool's words. Their line breaks are kept, and a terminal adds more where a line is too long.
struct Quote {
  std::string text;
};

// Text to be pasted into a file, which no format changes.
struct Snippet {
  std::string text;
};

// A shell command. A terminal continues a long one with backslashes, so that it can still be pasted.
struct ShellCommand {
  std::string line;
};

// The commands that ran, for a format that can fold them away. The others leave them out.
struct CommandLog {
  Strings lines;
};

// One answer: what happened and why, and what to do next. Only the sentence is always there.
struct Finding {
  Line sentence;
  std::string quote; // a tool's words, if they take more than one line
  std::vector<Line> notes;
  std::string purpose; // of the command, as in "To reproduce it"
  std::string command;
};

enum class Align : std::uint8_t {
  left,
  right,
  below, // too long for a column, so a terminal gives the cell a line of its own under its row
};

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

// Times against a size, for a format that has pictures. The others leave it out.
struct Plot {
  struct Point {
    std::uint64_t x = 0;
    Nanoseconds time{};
    Nanoseconds low{};
    Nanoseconds high{};
  };

  std::string x_title;
  double ideal_slope = 1;    // on logarithmic axes
  std::vector<Point> points; // by rising x
};

// Kernels under the limits of their device, for a format that has pictures. All its figures are above 0.
struct Roofline {
  struct Point {
    double flops_per_byte = 0;
    double gflops = 0;
    double share = 0; // of the time
    std::string title;
  };

  struct Slope {
    std::string title;
    double gigabytes_per_second = 0;
  };

  double peak_gflops = 0;
  std::vector<Slope> slopes;
  std::vector<Point> points;
};

// A long table, for a format that can fold it away and sort it. The others leave it out.
struct Listing {
  std::string title;
  Table table;
};

using Block = std::variant<Heading, SectionEnd, Line, Item, Quote, Snippet, ShellCommand, CommandLog, Finding,
                           Table, Listing, Plot, Roofline>;
using Document = std::vector<Block>;

// The eye lands on the end of a terminal and on the start of a page, so each format orders these its own way.
struct Report {
  std::string title;
  Line totals;
  std::vector<Line> caveats;     // about the whole, which go wherever the totals do
  std::vector<Finding> findings; // the gravest first
  Document overview;
  Document warnings;
  Document details;
};

enum class Detail : std::uint8_t { findings, everything };

// The details only on request, and the gravest finding last.
Document in_terminal_order(const Report& report, Detail detail);
// The findings first, and the warnings and the details folded away. It ends before `most_bytes`.
std::string render_markdown(const Report& report, std::size_t most_bytes = SIZE_MAX);

// The blocks that follow a finding's sentence.
Document body_of(const Finding& finding);

inline Line line_of(std::string text, Tone tone = Tone::plain) {
  return {{{std::move(text), tone}}};
}

inline void append(Line& line, const Line& more) {
  append(line.spans, more.spans);
}

// As a shell would need it.
inline Span path_span(std::string_view path) {
  return {shell_quote(path), Tone::literal};
}

Table without_empty_columns(Table table);

struct TextStyle {
  bool colour = false;
  std::size_t width = 0; // of the terminal; 0 for no limit
};

std::string render_text(const Document& document, TextStyle style);

std::string render_markdown(const Document& document);

std::string render_html(const Document& document);
std::string render_svg(const Plot& plot);
std::string render_svg(const Roofline& plot);

// Keeps a CI runner from taking any line for a command, as GitHub does with "::error::".
std::string without_ci_commands(std::string_view text);

// For HTML and XML, in text and in quoted attributes. What XML forbids is left out.
std::string escape_markup(std::string_view text);

// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string render_csv(const std::vector<Strings>& rows);

} // namespace paceline
