#include "report/document/wrap.hpp"

namespace paceline {
namespace {

// It may have several tones, as a flag that a full stop follows does.
struct Word {
  std::size_t spaces_before = 0;
  Line text;
  std::size_t width = 0;
};

std::vector<Word> words_of(const Line& line) {
  std::vector<Word> words(1);
  for (const Span& span : line.spans) {
    const std::string text = on_one_line(span.text);
    const auto pieces = span.tone == Tone::literal ? std::vector<std::string_view>{text} : split(text, ' ');
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (i > 0 && !words.back().text.spans.empty()) {
        words.emplace_back();
      }
      Word& word = words.back();
      word.spaces_before += i > 0 ? 1U : 0U;
      if (!pieces[i].empty()) {
        word.text.spans.push_back({std::string(pieces[i]), span.tone});
        word.width += display_width(pieces[i]);
      }
    }
  }
  std::erase_if(words, [](const Word& word) { return word.text.spans.empty(); });
  return words;
}

// A space inside quotes, or after a backslash, is part of its word.
Strings shell_words_of(std::string_view line) {
  Strings words(1);
  char open_quote = 0;
  bool is_escaped = false;
  for (const char c : line) {
    if (c == ' ' && open_quote == 0 && !is_escaped) {
      words.emplace_back();
      continue;
    }
    words.back() += c;
    if (!is_escaped && c == open_quote) {
      open_quote = 0;
    } else if (!is_escaped && open_quote == 0 && (c == '\'' || c == '"')) {
      open_quote = c;
    }
    is_escaped = !is_escaped && c == '\\' && open_quote != '\'';
  }
  return words;
}

} // namespace

std::string on_one_line(std::string_view text) {
  return replace_all(replace_all(printable(text), "\n", " "), "\t", " ");
}

std::vector<Line> wrapped(const Line& line, std::size_t width) {
  if (width == 0) {
    return {line};
  }
  std::vector<Line> lines(1);
  std::size_t used = 0;
  for (const Word& word : words_of(line)) {
    if (used > 0 && used + word.spaces_before + word.width > width) {
      lines.emplace_back();
      used = 0;
    } else {
      lines.back().spans.push_back({std::string(word.spaces_before, ' ')});
      used += word.spaces_before;
    }
    append(lines.back(), word.text);
    used += word.width;
  }
  return lines;
}

Strings wrapped(std::string_view text, std::size_t width) {
  Strings lines;
  const std::string clean = printable(text);
  for (const std::string_view whole : split_lines(clean)) {
    const std::size_t indent = whole.find_first_not_of(' ');
    if (width == 0 || indent >= width || display_width(whole) <= width) {
      lines.emplace_back(whole);
      continue;
    }
    for (const Line& part : wrapped(line_of(std::string(whole.substr(indent))), width - indent)) {
      std::string& line = lines.emplace_back(indent, ' ');
      for (const Span& span : part.spans) {
        line += span.text;
      }
    }
  }
  return lines;
}

Strings wrapped(const ShellCommand& command, std::size_t width) {
  constexpr std::string_view k_continuation = " \\";
  const Strings words = shell_words_of(printable(command.line));
  Strings lines{words.front()};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::size_t reserved = i + 1 < words.size() ? k_continuation.size() : 0;
    if (width != 0 && display_width(lines.back()) + 1 + display_width(words[i]) + reserved > width) {
      lines.back() += k_continuation;
      lines.emplace_back(" ");
    }
    lines.back() += " " + words[i];
  }
  return lines;
}

} // namespace paceline
