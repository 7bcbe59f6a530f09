#pragma once

#include "base/enum.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"

#include <functional>

namespace paceline {

// A value in a TOML file that knows its place, so that every complaint can give file, line and key.
struct TomlValue {
  enum class Type : std::uint8_t { scalar, list, table };

  std::string key;
  std::string place; // "FILE:LINE"
  Type type = Type::scalar;
  Json scalar;
  std::vector<TomlValue> children; // in the order of the file

  // Null if a table has no such key.
  const TomlValue* find(std::string_view name) const;

  Failed error(std::string_view message) const;
  template <typename T>
  Result<T> check(Result<T> result) const {
    return result ? std::move(result) : Result<T>(error(result.error().message));
  }

  Result<> expect_table() const;
  // A table with no keys but these.
  Result<> expect_keys(const Strings& known) const;

  Result<std::string> text() const;
  Result<double> number() const; // not negative
  Result<std::uint64_t> count() const;
  Result<bool> flag() const;
  // A lone value stands for a list of one.
  std::vector<TomlValue> items() const;
  Result<Strings> texts() const;

  template <NamedEnum E>
  Result<E> choice() const {
    const std::string name = TRY(text());
    const auto value = parse_enum<E>(name);
    return value ? Result<E>(*value)
                 : error(fmt::format("'{}' is not known{}", name, suggest(name, names_of<E>())));
  }
};

// Sets `field` from `table[key]`, if the table has that key.
template <typename T>
Result<> read_key(const TomlValue& table, std::string_view key, T& field, const auto& convert) {
  if (const TomlValue* value = table.find(key)) {
    field = TRY(std::invoke(convert, *value));
  }
  return {};
}

template <typename T>
Result<> read_list(const TomlValue& table, std::string_view key, std::vector<T>& field, const auto& convert) {
  if (const TomlValue* value = table.find(key)) {
    for (const TomlValue& item : value->items()) {
      field.push_back(TRY(std::invoke(convert, item)));
    }
  }
  return {};
}

Result<TomlValue> parse_toml(std::string_view text, std::string_view file_name);

} // namespace paceline
