#include "iree/flags/flags.hpp"

namespace paceline {
namespace {

bool matches_any(std::string_view name, std::initializer_list<std::string_view> patterns) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return glob_match(pattern, name); });
}

bool is_list(std::string_view name) {
  return matches_any(name, {"iree-hal-target-device",
                            "iree-hal-target-backends",
                            "iree-hal-local-*-backends",
                            "iree-plugin",
                            "iree-load-plugin",
                            "iree-link-bitcode",
                            "iree-hal-substitute-executable-source",
                            "iree-hal-substitute-executable-configuration",
                            "iree-hal-substitute-executable-object",
                            "iree-hal-executable-object-search-path",
                            "iree-hal-preprocess-executables-with",
                            "iree-opt-import-parameter*",
                            "iree-parameter-import",
                            "iree-parameter-import-keys",
                            "mlir-print-ir-after",
                            "mlir-print-ir-before",
                            "input",
                            "output",
                            "expected_output",
                            "parameters",
                            "module",
                            "device",
                            "device_allocator",
                            "executable_plugin",
                            "task_topology_cpu_ids"});
}

bool writes_to_path(std::string_view name) {
  return matches_any(name, {"*dump*-to", "*dump*-file", "*dotgraph-to", "*-output-file", "*-output-path",
                            "*crash-reproducer", "mlir-print-ir-tree-dir", "iree-opt-export-parameters",
                            "iree-opt-splat-parameters", "iree-parameter-export", "iree-parameter-splat",
                            "iree-vm-bytecode-source-listing"});
}

// A value may hold paths among other things, as in scope=weights.irpa or spec.mlir@entry.
constexpr std::string_view k_value_separators = "=,@";

// Only the name tells `--search-path=vulkan`, a folder, from `--device=vulkan` beside a folder of that name.
bool could_be_path(std::string_view name, std::string_view piece) {
  return piece.find_first_of("/.") != std::string_view::npos ||
         matches_any(name, {"*path*", "*file*", "*-dir", "*-from", "*library*"});
}

std::string with_absolute_paths(std::string_view flag, const fs::path& base) {
  const auto parts = split_once(flag, "=");
  if (!parts || parts->second.empty() || parts->second == "-") {
    return std::string(flag);
  }
  const std::string_view name = flag_name(flag);
  std::string result = fmt::format("{}=", parts->first);
  if (writes_to_path(name)) {
    const auto scoped = split_once(parts->second, "=");
    return result + (scoped ? fmt::format("{}=", scoped->first) : "") +
           absolute_path(scoped ? scoped->second : parts->second, base).string();
  }
  for (std::string_view rest = parts->second; !rest.empty();) {
    const std::string_view piece = rest.substr(0, rest.find_first_of(k_value_separators));
    const fs::path path = base / piece;
    const bool is_path = !piece.empty() && could_be_path(name, piece) && (is_file(path) || is_folder(path));
    result.append(is_path ? absolute_path(path).string() : piece).append(rest.substr(piece.size(), 1));
    rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
  }
  return result;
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
      if (quote != 0 ? c == quote : (c == '"' || c == '\'')) {
        quote = quote != 0 ? '\0' : c;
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

Result<Strings> resolve_nested(const Strings& flags, const fs::path& base, int depth, std::size_t& seen) {
  constexpr int k_deepest_nesting = 8;
  constexpr std::uint64_t k_largest_flag_file = 16'000'000;
  constexpr std::size_t k_most_flags = 10'000;
  seen += flags.size();
  if (seen > k_most_flags) {
    return bad_input("there are more than {} flags, which is the limit; is a flag file the wrong file?",
                     k_most_flags);
  }
  Strings resolved;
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
      append(resolved,
             TRY(resolve_nested(flags_in(text, for_compiler, k_most_flags + 1), base, depth + 1, seen)));
    } else if (!flag.starts_with('-') || contains(flag_name(flag), " ")) {
      return bad_input("'{}' is not one flag; write each as --name=value", shorten(printable(flag), 80));
    } else {
      resolved.push_back(with_absolute_paths(flag, base));
    }
  }
  return resolved;
}

} // namespace

std::string_view flag_name(std::string_view flag) {
  flag.remove_prefix(std::min(flag.find_first_not_of('-'), flag.size()));
  return flag.substr(0, flag.find('='));
}

std::optional<std::string> flag_value(const Strings& flags, std::string_view name) {
  std::optional<std::string> value;
  for (const std::string& flag : flags) {
    if (flag_name(flag) == name) {
      const auto parts = split_once(flag, "=");
      value = parts ? parts->second : "";
    }
  }
  return value;
}

std::optional<std::string> take_flag(Strings& flags, std::string_view name) {
  std::optional<std::string> value = flag_value(flags, name);
  std::erase_if(flags, [&](const std::string& flag) { return flag_name(flag) == name; });
  return value;
}

Strings merge_flags(Strings earlier, const Strings& later) {
  for (const std::string& flag : later) {
    if (!is_list(flag_name(flag))) {
      std::erase_if(earlier, [&](const std::string& other) { return flag_name(other) == flag_name(flag); });
    }
    earlier.push_back(flag);
  }
  return earlier;
}

Flags merge_flags(const Flags& earlier, const Flags& later) {
  Flags merged{merge_flags(earlier.compile, later.compile), merge_flags(earlier.run, later.run),
               merge_flags(earlier.benchmark, later.benchmark), earlier.import};
  append(merged.import, later.import); // Python's parser already lets the last one win
  return merged;
}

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

Result<Strings> resolve_flags(const Strings& flags, const fs::path& base) {
  std::size_t seen = 0;
  return resolve_nested(flags, base, 0, seen);
}

bool is_dump_flag(std::string_view flag) {
  const std::string_view name = flag_name(flag);
  return writes_to_path(name) ||
         matches_any(name, {"*dump*", "mlir-print-ir-*", "mlir-timing", "mlir-pass-statistics"});
}

bool bypasses_cache(const Strings& flags) {
  const bool uses_system_linker = flag_value(flags, "iree-llvmcpu-link-embedded") == "false";
  return std::ranges::any_of(flags, is_dump_flag) || uses_system_linker ||
         flag_value(flags, "iree-hal-preprocess-executables-with");
}

std::vector<fs::path> files_named_by(const Strings& flags) {
  std::vector<fs::path> files;
  for (const std::string& flag : flags) {
    if (writes_to_path(flag_name(flag))) {
      continue;
    }
    // The whole value counts too, since a path may itself hold a separator.
    auto pieces = split_words(flag, k_value_separators);
    for (auto rest = split_once(flag, "="); rest; rest = split_once(rest->second, "=")) {
      pieces.push_back(rest->second);
      pieces.push_back(rest->second.substr(0, rest->second.rfind('@')));
    }
    // A pass pipeline names its files in options such as {path=/x/spec.mlir}.
    append(pieces, split_words(flag, "=,@{}() "));
    for (const fs::path piece : pieces) {
      if (piece.is_absolute() && piece.has_relative_path()) {
        append(files, is_file(piece) ? std::vector{piece} : files_below(piece));
      }
    }
  }
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

} // namespace paceline
