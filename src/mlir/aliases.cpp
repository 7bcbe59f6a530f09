#include "mlir/aliases.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

#include <map>

namespace paceline::ir {
namespace {

using Aliases = std::map<std::string_view, std::string>;

bool is_in_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '.';
}

bool defines_alias(std::string_view line) {
  return (line.starts_with('#') || line.starts_with('!')) && contains(line, " = ");
}

// The printer spreads one kind of alias over several lines: a #util.composite, which holds packed constants.
// Nothing needs those, so their lines are left out.
std::vector<std::string_view> lines_without_constants(std::string_view text) {
  std::vector<std::string_view> lines;
  bool is_inside = false;
  for (const std::string_view line : split_lines(text)) {
    const bool was_inside = is_inside;
    is_inside = was_inside ? !line.starts_with(']') : defines_alias(line) && line.ends_with('[');
    if (!was_inside && !is_inside) {
      lines.push_back(line);
    }
  }
  return lines;
}

// It stops once `expanded` is longer than `limit`.
void expand(std::string_view line, const Aliases& aliases, std::size_t limit, std::string& expanded) {
  while (!line.empty() && expanded.size() <= limit) {
    std::size_t size = std::min(line.find_first_of("\"#!"), line.size());
    if (size == 0 && line.front() == '"') {
      size = std::min(line.find('"', 1), line.size() - 1) + 1;
    } else if (size == 0) {
      size =
        static_cast<std::size_t>(std::find_if_not(line.begin() + 1, line.end(), is_in_name) - line.begin());
    }
    const auto alias = aliases.find(line.substr(0, size));
    expanded += alias != aliases.end() ? alias->second : line.substr(0, size);
    line.remove_prefix(size);
  }
}

} // namespace

Result<std::string> without_aliases(std::string_view text, std::size_t limit) {
  constexpr std::size_t k_longest_location = 10'000;
  const std::vector<std::string_view> lines = lines_without_constants(text);
  Aliases aliases;
  std::size_t used = 0;
  for (const std::string_view line : lines) {
    const auto parts = defines_alias(line) ? split_once(line, " = ") : std::nullopt;
    if (!parts || used > limit) {
      continue;
    }
    // A location alias is used inside an existing loc(), so its own loc() is stripped. Repeatedly fused
    // locations grow huge and are replaced by `unknown`.
    const bool is_location = parts->second.starts_with("loc(") && parts->second.ends_with(')');
    std::string meaning;
    expand(is_location ? parts->second.substr(4, parts->second.size() - 5) : parts->second, aliases,
           is_location ? k_longest_location : limit, meaning);
    used += meaning.size();
    aliases[parts->first] =
      is_location && meaning.size() > k_longest_location ? "unknown" : std::move(meaning);
  }
  std::string expanded;
  for (const std::string_view line : lines) {
    if (!line.empty() && !defines_alias(line)) {
      expand(line, aliases, limit, expanded);
      expanded += '\n';
    }
  }
  if (used > limit || expanded.size() > limit) {
    return bad_input("it has more than {} of text besides its weights", format_size(limit));
  }
  return expanded;
}

} // namespace paceline::ir
