#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Tables such as that of the metrics are switches, so that a new enumerator cannot be forgotten in one.
#pragma GCC diagnostic error "-Wswitch"

namespace paceline {

// An enum gets its public spellings from an `enum_names(E)` overload beside it, which lists them in the
// order of the enumerators.
template <typename E>
concept NamedEnum = requires(E value) { enum_names(value); };

template <NamedEnum E>
constexpr std::string_view name_of(E value) {
  return enum_names(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
constexpr std::optional<E> parse_enum(std::string_view name) {
  const auto names = enum_names(E{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name == names[i]) {
      return static_cast<E>(i);
    }
  }
  return std::nullopt;
}

template <NamedEnum E>
std::vector<std::string> names_of() {
  const auto names = enum_names(E{});
  return {names.begin(), names.end()};
}

} // namespace paceline
