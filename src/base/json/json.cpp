#include "base/json/json.hpp"

#include "base/text.hpp"

#include <cmath>

namespace paceline {
namespace {

void write_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : valid_utf8(text)) {
    if (c == '"' || c == '\\') {
      out += '\\';
      out += c;
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ') {
      out += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

void write_value(std::string& out, const Json& value, std::size_t depth);

template <typename Items>
void write_items(std::string& out, const Items& items, std::size_t depth, bool one_line,
                 const auto& write_item) {
  for (const auto& item : items) {
    const bool first = &item == items.data();
    out += first ? "" : ",";
    if (!one_line) {
      out.append("\n").append(2 * (depth + 1), ' ');
    } else if (!first) {
      out += ' ';
    }
    write_item(item);
  }
  if (!one_line) {
    out.append("\n").append(2 * depth, ' ');
  }
}

void write_value(std::string& out, const Json& value, std::size_t depth) {
  if (const auto* items = value.get_if<Json::Array>()) {
    const bool all_numbers =
      std::ranges::all_of(*items, [](const Json& item) { return item.number().has_value(); });
    out += '[';
    write_items(out, *items, depth, all_numbers,
                [&](const Json& item) { write_value(out, item, depth + 1); });
    out += ']';
  } else if (const auto* members = value.get_if<Json::Object>()) {
    out += '{';
    write_items(out, *members, depth, members->empty(), [&](const Json::Member& member) {
      write_string(out, member.key);
      out += ": ";
      write_value(out, member.value, depth + 1);
    });
    out += '}';
  } else if (const auto* text = value.get_if<std::string>()) {
    write_string(out, *text);
  } else if (const auto* flag = value.get_if<bool>()) {
    out += *flag ? "true" : "false";
  } else if (const auto* integer = value.get_if<std::int64_t>()) {
    out += std::to_string(*integer);
  } else if (const auto* real = value.get_if<double>(); real != nullptr && std::isfinite(*real)) {
    out += fmt::format("{}", *real);
  } else {
    out += "null";
  }
}

} // namespace

Json::Json() = default;
Json::Json(double value) : m_value(value) {}
Json::Json(const char* value) : m_value(std::string(value)) {}
Json::Json(std::string_view value) : m_value(std::string(value)) {}
Json::Json(std::string value) : m_value(std::move(value)) {}
Json::Json(Array value) : m_value(std::move(value)) {}
Json::Json(Object value) : m_value(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

void Json::set_flag(bool value) {
  m_value = value;
}

void Json::set_integer(std::int64_t value) {
  m_value = value;
}

bool Json::is_true() const {
  const auto* flag = get_if<bool>();
  return flag != nullptr && *flag;
}

std::optional<double> Json::number() const {
  if (const auto* integer = get_if<std::int64_t>()) {
    return static_cast<double>(*integer);
  }
  const auto* real = get_if<double>();
  return real != nullptr ? std::optional(*real) : std::nullopt;
}

std::string Json::text() const {
  const auto* text = get_if<std::string>();
  return text != nullptr ? *text : "";
}

const Json::Array& Json::items() const {
  static const Array none;
  const auto* items = get_if<Array>();
  return items != nullptr ? *items : none;
}

const Json::Object& Json::members() const {
  static const Object none;
  const auto* members = get_if<Object>();
  return members != nullptr ? *members : none;
}

const Json& Json::operator[](std::string_view key) const {
  static const Json null;
  const auto member = std::ranges::find(members(), key, &Member::key);
  return member != members().end() ? member->value : null;
}

std::string Json::dump() const {
  std::string out;
  write_value(out, *this, 0);
  out += '\n';
  return out;
}

std::string json_string(std::string_view text) {
  std::string out;
  write_string(out, text);
  return out;
}

} // namespace paceline
