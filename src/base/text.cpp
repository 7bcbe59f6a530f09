#include "base/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <cctype>
#include <numeric>

namespace paceline {
namespace {

struct Character {
  std::size_t bytes = 1;
  std::size_t columns = 1;
  bool is_valid = false;
};

// A byte that starts no valid UTF-8 sequence is a character of its own.
Character first_character(std::string_view text) {
  utf8proc_int32_t code_point = 0;
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const utf8proc_ssize_t length = utf8proc_iterate(bytes, std::ssize(text), &code_point);
  if (length <= 0) {
    return {};
  }
  return {static_cast<std::size_t>(length), static_cast<std::size_t>(utf8proc_charwidth(code_point)), true};
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

} // namespace

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view k_white_space = " \t\r\n";
  const auto first = text.find_first_not_of(k_white_space);
  return first == std::string_view::npos
           ? ""
           : text.substr(first, text.find_last_not_of(k_white_space) - first + 1);
}

std::string_view first_line(std::string_view text) {
  return trim(text.substr(0, text.find('\n')));
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  while (const auto parts = split_once(text, from)) {
    result.append(parts->first).append(to);
    text = parts->second;
  }
  return result.append(text);
}

std::optional<std::pair<std::string_view, std::string_view>> split_once(std::string_view text,
                                                                        std::string_view separator) {
  const auto position = text.find(separator);
  if (position == std::string_view::npos) {
    return std::nullopt;
  }
  return std::pair(text.substr(0, position), text.substr(position + separator.size()));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (const auto parts = split_once(text, {&separator, 1})) {
    pieces.push_back(parts->first);
    text = parts->second;
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  auto lines = split(text, '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  for (auto& line : lines) {
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  }
  return lines;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    result.append(i == 0 ? "" : separator).append(parts[i]);
  }
  return result;
}

std::string join_numbers(const std::vector<int>& numbers, std::string_view separator) {
  Strings words(numbers.size());
  std::ranges::transform(numbers, words.begin(), [](int number) { return std::to_string(number); });
  return join(words, separator);
}

std::string labelled_value(std::string_view text, std::string_view label) {
  for (const std::string_view line : split_lines(text)) {
    if (const auto parts = split_once(line, ":"); parts && trim(parts->first) == label) {
      return std::string(trim(parts->second));
    }
  }
  return {};
}

std::string count_of(std::size_t count, std::string_view noun) {
  const std::string_view plural = noun.ends_with("s") || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

bool glob_match(std::string_view pattern, std::string_view text) {
  // Only the latest star is ever revisited, so no pattern takes exponential time.
  std::size_t p = 0;
  std::size_t t = 0;
  std::size_t after_star = std::string_view::npos;
  std::size_t star_covers_to = 0;
  while (t < text.size()) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_covers_to = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == text[t])) {
      ++p;
      ++t;
    } else if (after_star != std::string_view::npos) {
      p = after_star;
      t = ++star_covers_to;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::optional<std::string> nearest_name(std::string_view name, const Strings& known) {
  if (known.empty()) {
    return std::nullopt;
  }
  const std::string lower = to_lower(name.substr(0, 200));
  const auto distance = [&](const std::string& other) { return edit_distance(lower, to_lower(other)); };
  // People get the start of a name right more often than its end.
  const std::string& nearest = *std::ranges::min_element(known, {}, [&](const std::string& other) {
    const auto shared_start = std::ranges::mismatch(lower, other).in1 - lower.begin();
    return (2 * static_cast<std::ptrdiff_t>(distance(other))) - shared_start;
  });
  if (distance(nearest) <= (std::max(lower.size(), nearest.size()) + 2) / 3) {
    return nearest;
  }
  return std::nullopt;
}

std::string did_you_mean(std::string_view name) {
  return fmt::format("; did you mean '{}'?", name);
}

std::string suggest(std::string_view name, const Strings& known) {
  constexpr std::size_t k_most_listed = 25;
  if (const auto near = nearest_name(name, known)) {
    return did_you_mean(*near);
  }
  return !known.empty() && known.size() <= k_most_listed ? fmt::format("; choose from {}", join(known, ", "))
                                                         : "";
}

std::string shell_quote(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("@%+=:,./-_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return std::string(word);
  }
  return fmt::format("'{}'", replace_all(word, "'", R"('\'')"));
}

std::string shell_line(const Strings& words) {
  Strings quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_quote);
  return join(quoted, " ");
}

std::string commented(std::string_view marker, std::string_view text) {
  return fmt::format("{} {}", marker, replace_all(printable(text), "\n", fmt::format("\n{} ", marker)));
}

std::string percent_encoded(std::string_view name) {
  std::string encoded;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || contains("/-._~", {&c, 1})) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; });
}

std::string valid_utf8(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character next = first_character(text);
    result.append(next.is_valid ? text.substr(0, next.bytes) : "\xEF\xBF\xBD");
    text.remove_prefix(next.bytes);
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (text.substr(i).starts_with("\x1B[")) {
      i = std::min(text.find_first_not_of("0123456789;?", i + 2), text.size());
    } else if (c == '\t' || c == '\n' || (c >= ' ' && c != 0x7F)) {
      result += text[i];
    }
  }
  return valid_utf8(result);
}

std::size_t display_width(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    columns += next.columns;
    text.remove_prefix(next.bytes);
  }
  return columns;
}

std::string shorten(std::string_view text, std::size_t width) {
  std::size_t kept = 0; // the bytes that leave room for an ellipsis
  std::size_t columns = 0;
  for (std::size_t end = 0; end < text.size();) {
    const Character next = first_character(text.substr(end));
    end += next.bytes;
    columns += std::max<std::size_t>(next.columns, 1); // so that invisible text is bounded too
    if (columns > width) {
      return fmt::format("{}…", text.substr(0, kept));
    }
    kept = columns < width ? end : kept;
  }
  return std::string(text);
}

} // namespace paceline
