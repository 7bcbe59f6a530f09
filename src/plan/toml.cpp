#include "plan/toml.hpp"

#include <cmath>

// In header mode, and without the assertions that abort on some typing mistakes.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
#undef NDEBUG // which would turn those assertions into assumptions
#include <toml++/toml.h>

namespace paceline {
namespace {

Json scalar_of(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    return text->get();
  }
  if (const auto* integer = node.as_integer()) {
    return integer->get();
  }
  if (const auto* real = node.as_floating_point()) {
    return real->get();
  }
  const auto* flag = node.as_boolean();
  return flag != nullptr ? Json(flag->get()) : Json();
}

TomlValue convert(const toml::node& node, std::string_view key, std::string_view file_name) {
  TomlValue value{.key = std::string(key),
                  .place = fmt::format("{}:{}", file_name, node.source().begin.line)};
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> members;
    for (const auto& [name, child] : *table) {
      members.emplace_back(&name, &child);
    }
    std::ranges::sort(members, [](const auto& a, const auto& b) {
      return a.first->source().begin < b.first->source().begin;
    });
    value.type = TomlValue::Type::table;
    for (const auto& [name, child] : members) {
      value.children.push_back(convert(*child, name->str(), file_name));
    }
  } else if (const auto* list = node.as_array()) {
    value.type = TomlValue::Type::list;
    for (const toml::node& child : *list) {
      value.children.push_back(convert(child, key, file_name));
    }
  } else {
    value.scalar = scalar_of(node);
  }
  return value;
}

// The library bounds the nesting of values but not of dotted keys, which it follows by recursion.
bool has_endless_key(std::string_view text) {
  constexpr std::ptrdiff_t k_most_dots = 100;
  return std::ranges::any_of(split_words(text, "\n=,"), [](std::string_view piece) {
    const bool is_prose = trim(piece).starts_with('#');
    const bool is_numbers =
      contains(piece, " ") && piece.find_first_not_of("0123456789.eE+-[]\"' \t\r") == std::string_view::npos;
    return !is_prose && !is_numbers && std::ranges::count(piece, '.') > k_most_dots;
  });
}

} // namespace

const TomlValue* TomlValue::find(std::string_view name) const {
  const auto child = std::ranges::find(children, name, &TomlValue::key);
  return type != Type::table || child == children.end() ? nullptr : &*child;
}

Failed TomlValue::error(std::string_view message) const {
  return bad_input("{}: {}: {}", place, printable(key), message);
}

Result<> TomlValue::expect_table() const {
  if (type != Type::table) {
    return error("must be a table");
  }
  return {};
}

Result<> TomlValue::expect_keys(const Strings& known) const {
  if (type != Type::table) {
    return error(fmt::format("must be a table, with keys such as `{}`", known.front()));
  }
  for (const TomlValue& child : children) {
    if (!has(known, child.key)) {
      return bad_input("{}: unknown key '{}'{}", child.place, printable(child.key),
                       suggest(child.key, known));
    }
  }
  return {};
}

Result<std::string> TomlValue::text() const {
  if (scalar.get_if<std::string>() == nullptr) {
    return error(type == Type::scalar ? "must be a string; put it in quotes" : "must be one string");
  }
  if (scalar.text().find('\0') != std::string::npos) {
    return error("cannot hold a NUL character");
  }
  return scalar.text();
}

Result<double> TomlValue::number() const {
  const double value = scalar.number().value_or(-1);
  if (!std::isfinite(value) || value < 0) {
    return error("must be a number, 0 or more, without quotes");
  }
  return value;
}

Result<std::uint64_t> TomlValue::count() const {
  const auto* integer = scalar.get_if<std::int64_t>();
  if (integer == nullptr || *integer < 0) {
    return error("must be a whole number, 0 or more, without quotes");
  }
  return static_cast<std::uint64_t>(*integer);
}

std::vector<TomlValue> TomlValue::items() const {
  return type == Type::list ? children : std::vector{*this};
}

Result<Strings> TomlValue::texts() const {
  Strings result;
  for (const TomlValue& item : items()) {
    result.push_back(TRY(item.text()));
  }
  return result;
}

Result<TomlValue> parse_toml(std::string_view text, std::string_view file_name) {
  if (is_utf16(text)) {
    return bad_input("{} is in UTF-16; save it as UTF-8", file_name);
  }
  constexpr std::size_t k_most_values = 2'000'000;
  TRY(at(file_name, check_value_count(text, k_most_values)));
  if (has_endless_key(text)) {
    return bad_input("{} has a key with more than 100 dots, which is beyond the limit on nesting", file_name);
  }
  try {
    return convert(toml::parse(text), "", file_name);
  } catch (const toml::parse_error& error) {
    const std::string description = printable(error.description());
    return bad_input("{}:{}:{}: not valid TOML: {}{}", file_name, error.source().begin.line,
                     error.source().begin.column, description,
                     contains(description, "utf-8") ? "; save the file as UTF-8" : "");
  }
}

} // namespace paceline
