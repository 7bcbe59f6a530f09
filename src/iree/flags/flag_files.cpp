#include "iree/flags/flag_files.hpp"

#include "iree/flags/known_flags.hpp"

#include <map>

namespace paceline {
namespace {

// The parts of a flag's value that may be paths, the longer guesses first. A path may stand among other
// things, as in scope=weights.irpa, spec.mlir@entry or pass{path=spec.mlir}, and may itself hold a separator.
std::vector<std::string_view> possible_paths(const Flag& flag) {
  std::vector<std::string_view> parts;
  for (auto rest = split_once(flag.text(), "="); rest; rest = split_once(rest->second, "=")) {
    parts.push_back(rest->second);
    parts.push_back(rest->second.substr(0, rest->second.rfind('@')));
  }
  append(parts, split_words(flag.value(), "=,@"));
  append(parts, split_words(flag.value(), "=,@{}() "));
  // A bare word counts as a path only if the flag's name suggests one. Otherwise `--device=vulkan` would
  // match a folder that happens to be called vulkan.
  const bool takes_words = has_trait(flag, FlagTrait::reads_path);
  std::erase_if(parts, [&](std::string_view part) {
    return part.empty() || (!takes_words && part.find_first_of("/.") == std::string_view::npos);
  });
  return parts;
}

Flag with_absolute_output(const Flag& flag, const fs::path& base) {
  if (const auto scoped = split_once(flag.value(), "=")) {
    return flag.with_value(fmt::format("{}={}", scoped->first, absolute_path(scoped->second, base).string()));
  }
  return flag.with_value(absolute_path(flag.value(), base).string());
}

Flag with_absolute_paths(const Flag& flag, const fs::path& base) {
  const std::string_view value = flag.value();
  if (value.empty() || value == "-") {
    return flag;
  }
  if (has_trait(flag, FlagTrait::writes_path)) {
    return with_absolute_output(flag, base);
  }
  std::map<std::size_t, std::string_view> paths; // by where they start; the first guess that exists stays
  for (const std::string_view part : possible_paths(flag)) {
    if (is_file(base / part) || is_folder(base / part)) {
      paths.emplace(part.begin() - value.begin(), part);
    }
  }
  std::string resolved;
  std::size_t done = 0;
  for (const auto& [start, path] : paths) {
    if (start >= done) {
      resolved.append(value.substr(done, start - done)).append(absolute_path(base / path).string());
      done = start + path.size();
    }
  }
  return flag.with_value(resolved.append(value.substr(done)));
}

struct ListedFlag {
  std::string text;
  std::size_t line = 0;
};

// Whether a word starts a flag, and is not a further number of one such as --input=3xf32=1 -2 -inf.
bool starts_flag(std::string_view text) {
  text.remove_prefix(text.starts_with('"') || text.starts_with('\'') ? 1 : 0);
  const std::string_view word = text.substr(0, text.find_first_of(" \t,]"));
  return word.starts_with('@') || (word.starts_with('-') && !parse_number<double>(word));
}

// When unquoted whitespace ends a flag.
enum class Blanks : std::uint8_t { never, before_flag, always };

Strings flags_in_line(std::string_view line, Blanks blanks, std::size_t most) {
  Strings flags(1);
  char quote = 0;
  for (std::size_t i = 0; i < line.size() && flags.size() <= most; ++i) {
    const char c = line[i];
    const bool is_blank = quote == 0 && (c == ' ' || c == '\t');
    if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'') &&
               (i == 0 || std::isalnum(static_cast<unsigned char>(line[i - 1])) == 0) &&
               line.find(c, i + 1) != std::string_view::npos) {
      quote = c; // an apostrophe inside a word does not open a quote
    } else if (is_blank && (blanks == Blanks::always ||
                            (blanks == Blanks::before_flag && starts_flag(line.substr(i + 1))))) {
      flags.back() = std::string(trim(flags.back()));
      if (!flags.back().empty()) {
        flags.emplace_back();
      }
    } else {
      flags.back() += c;
    }
  }
  std::erase(flags, "");
  return flags;
}

// The runtime's flag files have one flag on each line, and the compiler's may have several.
std::vector<ListedFlag> flags_in(std::string_view text, Blanks blanks, std::size_t most = SIZE_MAX) {
  std::vector<ListedFlag> flags;
  const std::string unified = replace_all(replace_all(without_bom(text), "\r\n", "\n"), "\r", "\n");
  for (std::size_t number = 0; const std::string_view whole : split_lines(unified)) {
    ++number;
    const std::string_view line = trim(whole);
    if (line.starts_with('#') || line.starts_with("//")) {
      continue;
    }
    for (std::string& flag : flags_in_line(line, blanks, most - flags.size())) {
      flags.push_back({std::move(flag), number});
    }
  }
  return flags;
}

constexpr std::size_t k_most_flags = 10'000;

Result<> count_flags(std::size_t more, std::size_t& seen) {
  seen += more;
  if (seen > k_most_flags) {
    return bad_input("there are more than {} flags, which is the limit; is a flag file the wrong file?",
                     k_most_flags);
  }
  return {};
}

// `place` is the "FILE:LINE" of the flag if it comes from a flag file, or else empty.
Result<FlagList> resolve_flag(const std::string& flag, const std::string& place, const fs::path& base,
                              int depth, std::size_t& seen) {
  constexpr int k_deepest_nesting = 8;
  constexpr std::uint64_t k_largest_flag_file = 16'000'000;
  const bool is_response_file = flag.starts_with('@');
  if (!is_response_file && !flag.starts_with("--flagfile=")) {
    if (!flag.starts_with('-') || contains(Flag(flag).name(), " ")) {
      return at<FlagList>(
        place, bad_input("'{}' is not one flag; write each as --name=value", shorten(printable(flag), 80)));
    }
    return FlagList{with_absolute_paths(Flag(flag), base).text()};
  }

  const fs::path file = base / flag.substr(is_response_file ? 1 : flag.find('=') + 1);
  if (depth == k_deepest_nesting) {
    return bad_input("flag files include each other without end at {}", display_path(file));
  }
  const std::string text = TRY(at(place, read_file(file, k_largest_flag_file)));
  if (is_utf16(text)) {
    return bad_input("{} is in UTF-16; save it as UTF-8", display_path(file));
  }
  const auto listed =
    flags_in(text, is_response_file ? Blanks::before_flag : Blanks::never, k_most_flags + 1);
  TRY(count_flags(listed.size(), seen));
  const std::string name = display_path(file);
  FlagList resolved;
  for (const auto& [inner, line] : listed) {
    resolved.append(TRY(resolve_flag(inner, fmt::format("{}:{}", name, line), base, depth + 1, seen)));
  }
  return resolved;
}

std::vector<fs::path> sorted_once(std::vector<fs::path> paths) {
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  return paths;
}

} // namespace

Strings split_flags(std::string_view line) {
  Strings flags;
  for (auto& [word, number] : flags_in(line, Blanks::always)) {
    if (!flags.empty() && !contains(flags.back(), "=") && !word.starts_with('-') && !word.starts_with('@')) {
      flags.back() += "=" + word;
    } else {
      flags.push_back(std::move(word));
    }
  }
  return flags;
}

Result<FlagList> resolve_flags(const Strings& words, const fs::path& base) {
  std::size_t seen = 0;
  TRY(count_flags(words.size(), seen));
  FlagList resolved;
  for (const std::string& word : words) {
    resolved.append(TRY(resolve_flag(word, "", base, 0, seen)));
  }
  return resolved;
}

std::vector<fs::path> paths_read_by(const FlagList& flags) {
  std::vector<fs::path> paths;
  for (const Flag& flag : flags) {
    if (has_trait(flag, FlagTrait::writes_path)) {
      continue;
    }
    for (const fs::path piece : possible_paths(flag)) {
      if (piece.is_absolute() && piece.has_relative_path() && (is_file(piece) || is_folder(piece))) {
        paths.push_back(piece);
      }
    }
  }
  return sorted_once(std::move(paths));
}

std::vector<fs::path> files_read_by(const FlagList& flags) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths_read_by(flags)) {
    append(files, files_at(path));
  }
  return sorted_once(std::move(files));
}

} // namespace paceline
