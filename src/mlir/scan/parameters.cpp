#include "mlir/scan/parameters.hpp"

#include "base/text.hpp"
#include "mlir/scan/lines.hpp"

#include <set>

namespace paceline {
namespace {

constexpr std::string_view k_attribute = ".parameter.named<";

// The first @symbol in `text`, without unescaping.
std::string symbol_in(std::string_view text) {
  const std::string_view rest = split_once(text, "@").value_or(std::pair("", "")).second;
  return std::string(rest.substr(0, rest.starts_with('"') ? rest.find('"', 1) : rest.find_first_of(" :=")));
}

// From "scope"::"key"> or "key">.
std::optional<NamedParameter> parameter_in(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '"');
  const bool has_scope = parts.size() > 4 && trim(parts[2]) == "::";
  if (parts.size() < 3) {
    return std::nullopt;
  }
  const NamedParameter parameter{std::string(has_scope ? parts[1] : ""),
                                 std::string(parts[has_scope ? 3 : 1])};
  return contains(parameter.scope + parameter.key, "\\") ? std::nullopt : std::optional(parameter);
}

// The SSA names in `text`, without any #N result index.
std::vector<std::string_view> values_in(std::string_view text) {
  std::vector<std::string_view> values = split_words(text, " ,()[]{}<>:#=");
  std::erase_if(values, [](std::string_view word) { return !word.starts_with('%'); });
  return values;
}

// A backward liveness pass, because the compiler drops unused loads. A line is live if it defines no value,
// like a return, or defines one that a live line uses.
std::set<std::string> globals_needed_by(const Strings& lines) {
  std::set<std::string> globals;
  std::set<std::string_view> needed;
  for (std::size_t i = lines.size(); i-- > 0;) {
    const std::string_view line = lines[i];
    const auto definition = line.starts_with('%') ? split_once(line, " = ") : std::nullopt;
    bool counts = !definition;
    for (const std::string_view result : values_in(definition ? definition->first : "")) {
      counts = needed.erase(result) > 0 || counts;
    }
    if (const auto load = split_once(line, "util.global.load "); counts && load) {
      globals.insert(symbol_in(load->second));
    } else if (counts && !contains(line, "func ")) {
      const auto operands = values_in(definition ? definition->second : line);
      needed.insert(operands.begin(), operands.end());
    }
  }
  return globals;
}

} // namespace

Result<std::vector<NamedParameter>> parameters_loaded_by(const fs::path& source) {
  std::vector<std::pair<std::string, NamedParameter>> declared;
  Strings code; // from the first parameter on
  TRY(for_each_line_start(source, [&](std::string_view line) {
    if (const auto named = split_once(line, k_attribute); named && line.starts_with("util.global ")) {
      if (const auto parameter = parameter_in(named->second)) {
        declared.emplace_back(symbol_in(named->first), *parameter);
      }
    } else if (!declared.empty() && contains(line, "%")) {
      code.emplace_back(line);
    }
  }));
  const std::set<std::string> loaded = globals_needed_by(code);
  std::vector<NamedParameter> parameters;
  for (auto& [symbol, parameter] : declared) {
    if (loaded.contains(symbol)) {
      parameters.push_back(std::move(parameter));
    }
  }
  return parameters;
}

} // namespace paceline
