#pragma once

#include "base/result.hpp"

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace paceline {

// A JSON value whose objects keep their order. It stands in front of the parsing library, whose header costs
// five seconds in every file that includes it.
class Json {
public:
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;

  Json();
  Json(std::same_as<bool> auto value) : Json() { set_flag(value); }
  Json(std::integral auto value)
    requires(!std::same_as<decltype(value), bool>)
    : Json() {
    set_integer(static_cast<std::int64_t>(value));
  }
  Json(double value);
  Json(const char* value);
  Json(std::string_view value);
  Json(std::string value);
  Json(Array value);
  Json(Object value);
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  template <typename T>
  const T* get_if() const {
    return std::get_if<T>(&m_value);
  }
  template <typename T>
  T* get_if() {
    return std::get_if<T>(&m_value);
  }

  // Forgiving accessors: a value of another type reads as null, nothing or empty.
  bool is_null() const { return m_value.index() == 0; }
  bool is_true() const;
  std::optional<double> number() const;
  std::string text() const;
  const Array& items() const;
  const Object& members() const;
  const Json& operator[](std::string_view key) const; // the first member of that name

  // Indented, valid whatever bytes its strings hold, and ending in a line break. NaN and infinity become
  // null.
  std::string dump() const;

private:
  // Not inline, because Member is still incomplete here.
  void set_flag(bool value);
  void set_integer(std::int64_t value);

  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> m_value;
};

struct Json::Member {
  std::string key;
  Json value;
};

inline constexpr std::size_t k_most_json_values = 40'000'000;
inline constexpr std::size_t k_deepest_json = 200;

// A tree takes many times the memory of its text, so the values are counted before the tree is built.
Result<> check_value_count(std::string_view text, std::size_t most);

Result<Json> parse_json(std::string_view text);

// In quotes, and escaped.
std::string json_string(std::string_view text);

} // namespace paceline
