#pragma once

// Structs to and from JSON, from one list of fields so that the two directions cannot drift apart:
//
//   void json_fields(auto& field, Is<Kernel> auto& kernel) {
//     field("name", kernel.name);
//     field("time_ns", kernel.time);
//   }
//
// A Duration is whole nanoseconds and an empty optional is null. When reading, a missing key keeps the
// field's default and an unknown key is passed over, so old and new files both open.

#include "base/enum.hpp"
#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

#include <map>
#include <memory>

namespace paceline {

// A type with `json_form(value)` and `read_json_form(form, value)` beside it is written as that other type.
template <typename T>
concept HasJsonForm = requires(const T& value) { json_form(value); };

// T, const or not.
template <typename Actual, typename T>
concept Is = std::same_as<std::remove_const_t<Actual>, T>;

// True when json_fields() is reading JSON, for structs that need fixing up after their fields are read.
template <typename Reference>
inline constexpr bool k_is_read = !std::is_const_v<std::remove_reference_t<Reference>>;

namespace detail {

template <typename T, template <typename...> typename Template>
inline constexpr bool k_instance_of = false;
template <template <typename...> typename Template, typename... Args>
inline constexpr bool k_instance_of<Template<Args...>, Template> = true;

inline Failed expected(std::string_view what) {
  return bad_input(" must be {}", what);
}

inline Result<> below(std::string_view step, Result<> result) {
  if (!result) {
    result.error().message.insert(0, step);
  }
  return result;
}

} // namespace detail

template <typename T>
Json to_json(const T& value) {
  if constexpr (NamedEnum<T>) {
    return name_of(value);
  } else if constexpr (HasJsonForm<T>) {
    return to_json(json_form(value));
  } else if constexpr (std::same_as<T, fs::path>) {
    return value.string();
  } else if constexpr (detail::k_instance_of<T, std::chrono::duration>) {
    return value.count();
  } else if constexpr (detail::k_instance_of<T, std::optional> || detail::k_instance_of<T, std::shared_ptr>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (detail::k_instance_of<T, std::vector>) {
    Json::Array items;
    items.reserve(value.size());
    for (const auto& item : value) {
      items.push_back(to_json(item));
    }
    return items;
  } else if constexpr (detail::k_instance_of<T, std::map>) {
    Json::Object members;
    for (const auto& [key, item] : value) {
      members.push_back({key, to_json(item)});
    }
    return members;
  } else if constexpr (std::convertible_to<T, Json>) {
    return value;
  } else {
    Json::Object members;
    const auto field = [&](const char* key, const auto& item) { members.push_back({key, to_json(item)}); };
    json_fields(field, value);
    return members;
  }
}

namespace detail {

template <typename T>
Result<> read_value(const Json& json, T& value);

template <typename T>
Result<> read_scalar(const Json& json, T& value) {
  if constexpr (NamedEnum<T>) {
    const auto parsed = parse_enum<T>(json.text());
    value = parsed.value_or(T{});
    return parsed ? Result<>() : expected("one of " + join(names_of<T>(), ", "));
  } else if constexpr (std::same_as<T, bool>) {
    value = json.is_true();
    return json.get_if<bool>() != nullptr ? Result<>() : expected("true or false");
  } else if constexpr (std::integral<T>) {
    const auto* integer = json.get_if<std::int64_t>();
    const bool fits = integer != nullptr && std::in_range<T>(*integer);
    value = fits ? static_cast<T>(*integer) : 0;
    return fits ? Result<>() : expected("a whole number");
  } else if constexpr (std::floating_point<T>) {
    value = json.number().value_or(std::numeric_limits<T>::infinity()); // null means infinity
    return json.number() || json.is_null() ? Result<>() : expected("a number");
  } else {
    value = json.text();
    return json.get_if<std::string>() != nullptr ? Result<>() : expected("a string");
  }
}

template <typename T>
Result<> read_object(const Json& json, T& value) {
  if (json.get_if<Json::Object>() == nullptr) {
    return expected("an object");
  }
  if constexpr (k_instance_of<T, std::map>) {
    for (const Json::Member& member : json.members()) {
      TRY(below("." + member.key, read_value(member.value, value[member.key])));
    }
    return {};
  } else {
    Result<> result;
    const auto field = [&](std::string_view key, auto& item) {
      for (const Json::Member& member : json.members()) {
        if (result && member.key == key) {
          result = below("." + member.key, read_value(member.value, item));
        }
      }
    };
    json_fields(field, value);
    return result;
  }
}

template <typename T>
Result<> read_value(const Json& json, T& value) {
  if constexpr (std::is_scalar_v<T> || std::same_as<T, std::string> || std::same_as<T, fs::path>) {
    return read_scalar(json, value);
  } else if constexpr (HasJsonForm<T>) {
    decltype(json_form(value)) form{};
    TRY(read_value(json, form));
    return below(": ", read_json_form(std::move(form), value));
  } else if constexpr (k_instance_of<T, std::chrono::duration>) {
    typename T::rep count{};
    TRY(read_scalar(json, count));
    value = T(count);
    // Durations are summed later, so a cap of about 36 years keeps the sums from overflowing.
    constexpr Duration k_longest{std::int64_t{1} << 60U};
    const bool is_absurd = std::same_as<T, Duration> && (value > k_longest || value < -k_longest);
    return is_absurd ? expected("a possible time") : Result<>();
  } else if constexpr (k_instance_of<T, std::optional>) {
    value.reset();
    return json.is_null() ? Result<>() : read_value(json, value.emplace());
  } else if constexpr (k_instance_of<T, std::shared_ptr>) {
    std::optional<std::remove_const_t<typename T::element_type>> shared;
    TRY(read_value(json, shared));
    value = shared ? std::make_shared<typename T::element_type>(std::move(*shared)) : nullptr;
    return {};
  } else if constexpr (k_instance_of<T, std::vector>) {
    value.assign(json.items().size(), {});
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (auto result = read_value(json.items()[i], value[i]); !result) {
        return below(fmt::format("[{}]", i), std::move(result));
      }
    }
    return json.get_if<Json::Array>() != nullptr ? Result<>() : expected("a list");
  } else {
    return read_object(json, value);
  }
}

} // namespace detail

// An error names its place the way jq does: ".cases[3].outcome must be one of ...".
template <typename T>
Result<T> from_json(const Json& json) {
  T value{};
  if (auto result = detail::read_value(json, value); !result) {
    return bad_input("{}", trim(result.error().message));
  }
  return value;
}

} // namespace paceline
