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
  // Only the name tells `--search-path=vulkan`, a folder, from `--device=vulkan` beside a folder of that
  // name.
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

// The runtime's flag files have one flag on each line. The compiler's may have several.
Strings flags_in(std::string_view text, bool several_per_line, std::size_t most = SIZE_MAX) {
  Strings flags;
  std::string flag;
  const auto end_flag = [&] {
    if (!flag.empty() && flags.size() < most) {
      flags.push_back(flag);
    }
    flag.clear();
  };
  for (std::string_view line : split_lines(without_bom(text))) {
    line = trim(line);
    if (line.empty() || line.starts_with('#') || line.starts_with("//")) {
      continue;
    }
    char quote = 0;
    for (const char c : line) {
      if (quote != 0 && c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      } else if (several_per_line && quote == 0 && (c == ' ' || c == '\t')) {
        end_flag();
      } else {
        flag += c;
      }
    }
    end_flag();
  }
  return flags;
}

Result<FlagList> resolve_nested(const Strings& flags, const fs::path& base, int depth, std::size_t& seen) {
  constexpr int k_deepest_nesting = 8;
  constexpr std::uint64_t k_largest_flag_file = 16'000'000;
  constexpr std::size_t k_most_flags = 10'000;
  seen += flags.size();
  if (seen > k_most_flags) {
    return bad_input("there are more than {} flags, which is the limit; is a flag file the wrong file?",
                     k_most_flags);
  }
  FlagList resolved;
  for (const std::string& flag : flags) {
    const bool for_compiler = flag.starts_with('@');
    if (for_compiler || flag.starts_with("--flagfile=")) {
      const fs::path file = base / flag.substr(for_compiler ? 1 : flag.find('=') + 1);
      if (depth == k_deepest_nesting) {
        return bad_input("flag files include each other without end at {}", display_path(file));
      }
      const std::string text = TRY(read_file(file, k_largest_flag_file));
      if (is_utf16(text)) {
        return bad_input("{} is in UTF-16; save it as UTF-8", display_path(file));
      }
      resolved.append(
        TRY(resolve_nested(flags_in(text, for_compiler, k_most_flags + 1), base, depth + 1, seen)));
    } else if (!flag.starts_with('-') || contains(Flag(flag).name(), " ")) {
      return bad_input("'{}' is not one flag; write each as --name=value", shorten(printable(flag), 80));
    } else {
      resolved.append(with_absolute_paths(Flag(flag), base));
    }
  }
  return resolved;
}

} // namespace

Strings split_flags(std::string_view line) {
  Strings flags;
  for (std::string& word : flags_in(line, true)) {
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
  return resolve_nested(words, base, 0, seen);
}

std::vector<fs::path> files_read_by(const FlagList& flags) {
  std::vector<fs::path> files;
  for (const Flag& flag : flags) {
    if (has_trait(flag, FlagTrait::writes_path)) {
      continue;
    }
    for (const fs::path piece : possible_paths(flag)) {
      if (piece.is_absolute() && piece.has_relative_path()) {
        append(files, files_at(piece));
      }
    }
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

} // namespace paceline
