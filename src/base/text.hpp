#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace paceline {

using Strings = std::vector<std::string>;

template <typename T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

template <typename T, typename U>
bool has(const std::vector<T>& items, const U& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

bool contains(std::string_view text, std::string_view part);
std::string_view trim(std::string_view text);
std::string_view first_line(std::string_view text); // trimmed
std::string_view without_bom(std::string_view text);
bool is_utf16(std::string_view text); // going by its byte order mark
std::string to_lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

std::vector<std::string_view> split(std::string_view text, char separator);
// Splits at any of `separators` and drops empty pieces.
std::vector<std::string_view> split_words(std::string_view text, std::string_view separators = " \t\r\n");
// Accepts LF and CRLF. A final line break starts no further line.
std::vector<std::string_view> split_lines(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string join_numbers(const std::vector<int>& numbers, std::string_view separator);

// The text before and after the first `separator`, or nothing if there is none.
std::optional<std::pair<std::string_view, std::string_view>> split_once(std::string_view text,
                                                                        std::string_view separator);

// What follows the colon in the first line with this label, as in /proc/cpuinfo. Empty if there is none.
std::string labelled_value(std::string_view text, std::string_view label);

// The whole of `text` as a number.
template <typename T>
std::optional<T> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  T value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

// "1 case", "2 cases", "2 processes".
std::string count_of(std::size_t count, std::string_view noun);

// `*` matches any run of characters and `?` any one.
bool glob_match(std::string_view pattern, std::string_view text);

// The known name that `name` is probably a misspelling of.
std::optional<std::string> nearest_name(std::string_view name, const Strings& known);
// "; did you mean 'x'?"
std::string did_you_mean(std::string_view name);
// That if a known name is close to `name`, else the list of known names, else nothing.
std::string suggest(std::string_view name, const Strings& known);

std::string shell_quote(std::string_view word);
std::string shell_line(const Strings& words);
// A comment that no line of `text` can leave. `marker` is what starts one, such as "#".
std::string commented(std::string_view marker, std::string_view text);
// `name` as the path of a URL: every byte but a slash and those that never have a meaning is escaped.
std::string percent_encoded(std::string_view name);
// Line breaks and tabs count too.
bool has_control_character(std::string_view text);

// Replaces each byte that is not part of valid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);
// Valid UTF-8 without escape sequences, and without control characters other than tab and line feed.
std::string printable(std::string_view text);
// The columns that it takes in a terminal.
std::size_t display_width(std::string_view text);
// At most `width` columns, the last of them an ellipsis if text was cut.
std::string shorten(std::string_view text, std::size_t width);

} // namespace paceline
