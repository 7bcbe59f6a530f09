#include "base/json/json.hpp"
#include "base/text.hpp"

#include <nlohmann/json.hpp>

namespace paceline {
namespace {

// Builds a Json from the parser's events.
class Builder {
public:
  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? add(value) : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(Json::Object{}); }
  bool start_array(std::size_t /*size*/) { return open(Json::Array{}); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(std::string& name) {
    m_open.back().get_if<Json::Object>()->push_back({std::move(name), {}});
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    const auto parts = split_once(error.what(), "] "); // drops the library's error number
    m_error = shorten(printable(parts ? parts->second : error.what()), 300);
    return false;
  }

  Result<Json> finish() {
    if (!m_error.empty()) {
      return bad_input("not valid JSON: {}", m_error);
    }
    return std::move(m_root);
  }

private:
  bool add(Json value) {
    if (m_open.empty()) {
      m_root = std::move(value);
    } else if (auto* items = m_open.back().get_if<Json::Array>()) {
      items->push_back(std::move(value));
    } else {
      m_open.back().get_if<Json::Object>()->back().value = std::move(value);
    }
    return true;
  }

  bool open(Json container) {
    m_open.push_back(std::move(container));
    if (m_open.size() > k_deepest_json) {
      m_error = fmt::format("nested more than {} levels deep", k_deepest_json);
    }
    return m_error.empty();
  }

  bool close() {
    Json container = std::move(m_open.back());
    m_open.pop_back();
    return add(std::move(container));
  }

  std::vector<Json> m_open;
  Json m_root;
  std::string m_error;
};

} // namespace

Result<> check_value_count(std::string_view text, std::size_t most) {
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (text.size() > most && std::cmp_greater(std::ranges::count_if(text, starts_value), most)) {
    return bad_input("it has more than {} million values, the limit for this kind of file; split it",
                     most / 1'000'000);
  }
  return {};
}

Result<Json> parse_json(std::string_view text) {
  TRY(check_value_count(text, k_most_json_values));
  Builder builder;
  nlohmann::json::sax_parse(text, &builder);
  return builder.finish();
}

} // namespace paceline
