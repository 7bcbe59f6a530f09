#include "mlir/parameters.hpp"

#include "base/text.hpp"
#include "mlir/lines.hpp"

#include <set>

namespace paceline {
namespace {

constexpr std::string_view k_attribute = ".parameter.named<";

// The first one in `text`, as it is written.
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

} // namespace

Result<std::vector<NamedParameter>> parameters_loaded_by(const fs::path& source) {
  std::vector<std::pair<std::string, NamedParameter>> declared;
  std::set<std::string> loaded;
  TRY(for_each_line_start(source, [&](std::string_view line) {
    if (const auto load = split_once(line, "util.global.load ")) {
      loaded.insert(symbol_in(load->second));
    } else if (const auto named = split_once(line, k_attribute); named && line.starts_with("util.global ")) {
      if (const auto parameter = parameter_in(named->second)) {
        declared.emplace_back(symbol_in(named->first), *parameter);
      }
    }
  }));
  std::vector<NamedParameter> parameters;
  for (auto& [symbol, parameter] : declared) {
    if (loaded.contains(symbol)) {
      parameters.push_back(std::move(parameter));
    }
  }
  return parameters;
}

} // namespace paceline
