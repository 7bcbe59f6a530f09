#include "base/json/json5.hpp"

#include <algorithm>

namespace paceline {
namespace {

constexpr std::size_t k_most_values = 2'000'000;

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> k_leads{0, 0xC0, 0xE0, 0xF0};
  const auto more = static_cast<std::uint32_t>(std::ranges::count_if(
    std::array{0x80U, 0x800U, 0x10000U}, [&](std::uint32_t from) { return code >= from; }));
  text += static_cast<char>(k_leads[more] | (code >> (6 * more)));
  for (std::uint32_t i = more; i-- > 0;) {
    text += static_cast<char>(0x80U | ((code >> (6 * i)) & 0x3FU));
  }
}

std::optional<std::uint32_t> parse_hex(std::string_view digits) {
  std::uint32_t value = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, value, 16);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<Json> literal_of(std::string_view word) {
  if (word == "null" || word == "true" || word == "false") {
    return word == "null" ? Json() : Json(word == "true");
  }
  if (const auto integer = parse_number<std::int64_t>(word)) {
    return Json(*integer);
  }
  if (const auto hex = word.starts_with("0x") ? parse_hex(word.substr(2)) : std::nullopt) {
    return Json(*hex);
  }
  const auto real = parse_number<double>(word); // NaN and Infinity too
  return real ? std::optional<Json>(*real) : std::nullopt;
}

class Parser {
public:
  explicit Parser(std::string_view text) : m_text(text), m_next(text.size() - without_bom(text).size()) {}

  Result<Json5Node> document() {
    if (is_utf16(m_text)) {
      return error("the file is in UTF-16; save it as UTF-8");
    }
    Json5Node root = TRY(value(0));
    skip_blanks();
    return m_next == m_text.size() ? Result<Json5Node>(std::move(root))
                                   : error("there is more after the end of the JSON");
  }

private:
  std::string_view rest() const { return m_text.substr(m_next); }

  Failed error(std::string_view what) const {
    const std::size_t line_start = m_text.substr(0, m_next).rfind('\n') + 1;
    return bad_input("{}:{}: not valid JSON: {}{}", line_at(m_text, m_next), m_next - line_start + 1, what,
                     m_next == m_text.size() ? ", but the file ends" : "");
  }

  bool take(std::string_view expected) {
    const bool found = rest().starts_with(expected);
    m_next += found ? expected.size() : 0;
    return found;
  }

  void skip_past(std::string_view end) {
    m_next = std::min(m_text.find(end, m_next), m_text.size() - end.size()) + end.size();
  }

  void skip_blanks() {
    for (bool more = true; more;) {
      m_next = std::min(m_text.find_first_not_of(" \t\r\n\v\f", m_next), m_text.size());
      if (take("//")) {
        skip_past("\n");
      } else if (take("/*")) {
        skip_past("*/");
      } else {
        more = take("\xC2\xA0"); // a no-break space
      }
    }
  }

  std::string_view word() {
    const std::string_view found = rest().substr(0, rest().find_first_of(" \t\r\n,:[]{}/\"'"));
    m_next += found.size();
    return found;
  }

  Result<std::uint32_t> hex_digits(std::size_t count) {
    const auto code = rest().size() >= count ? parse_hex(rest().substr(0, count)) : std::nullopt;
    if (!code) {
      return error("a backslash needs hex digits here; for a backslash itself, write two");
    }
    m_next += count;
    return *code;
  }

  Result<> escape(std::string& text) {
    const char letter = m_text[m_next++];
    if (letter == 'u' || letter == 'x') {
      std::uint32_t code = TRY(hex_digits(letter == 'u' ? 4 : 2));
      if (code >= 0xD800 && code < 0xDC00 && take("\\u")) {
        code = 0x10000 + ((code - 0xD800) << 10U) + (TRY(hex_digits(4)) & 0x3FFU);
      }
      append_utf8(text, code);
    } else if (letter == '\r') {
      take("\n");
    } else if (letter != '\n') {
      const std::size_t known = std::string_view("bfnrtv0").find(letter);
      text += known != std::string_view::npos ? "\b\f\n\r\t\v"[known] : letter;
    }
    return {};
  }

  bool at_quote() const { return rest().starts_with('"') || rest().starts_with('\''); }

  Result<std::string> quoted() {
    const char quote = m_text[m_next++];
    std::string text;
    while (!take({&quote, 1})) {
      if (rest().size() < 2 || rest().front() == '\n') {
        return error("a string lacks its closing quote");
      }
      if (take("\\")) {
        TRY(escape(text));
      } else {
        text += m_text[m_next++];
      }
    }
    return text;
  }

  Result<Json5Node> member(std::size_t depth) {
    const std::size_t start = m_next;
    std::string key = at_quote() ? TRY(quoted()) : std::string(word());
    const bool has_key = m_next > start;
    skip_blanks();
    if (!has_key || !take(":")) {
      return error("expected a key and a colon");
    }
    Json5Node node = TRY(value(depth));
    node.key = std::move(key);
    node.key_start = start;
    return node;
  }

  Result<> children(Json5Node& node, std::string_view closer, std::size_t depth) {
    for (skip_blanks(); !take(closer); skip_blanks()) {
      if (!node.children.empty() && !node.children.back().comma) {
        return error(fmt::format("expected a comma or {}", closer));
      }
      node.children.push_back(TRY(node.type == Json5Node::Type::object ? member(depth) : value(depth)));
      skip_blanks();
      if (take(",")) {
        node.children.back().comma = m_next - 1;
      }
    }
    return {};
  }

  Result<Json5Node> value(std::size_t depth) {
    skip_blanks();
    if (depth > k_deepest_json) {
      return error(fmt::format("nested more than {} levels deep", k_deepest_json));
    }
    Json5Node node{.key_start = m_next, .start = m_next};
    if (take("[")) {
      node.type = Json5Node::Type::list;
      TRY(children(node, "]", depth + 1));
    } else if (take("{")) {
      node.type = Json5Node::Type::object;
      TRY(children(node, "}", depth + 1));
    } else if (at_quote()) {
      node.scalar = TRY(quoted());
    } else if (auto literal = literal_of(word())) {
      node.scalar = std::move(*literal);
    } else {
      m_next = node.start;
      return error("expected a value; a string needs straight quotes");
    }
    node.end = m_next;
    return node;
  }

  std::string_view m_text;
  std::size_t m_next;
};

} // namespace

const Json5Node* Json5Node::find(std::string_view name) const {
  const auto child = std::ranges::find(children.rbegin(), children.rend(), name, &Json5Node::key);
  return type != Type::object || child == children.rend() ? nullptr : &*child;
}

Json Json5Node::value() const {
  Json::Array items;
  Json::Object members;
  for (const Json5Node& child : children) {
    if (type == Type::list) {
      items.push_back(child.value());
    } else {
      members.push_back({child.key, child.value()});
    }
  }
  if (type == Type::scalar) {
    return scalar;
  }
  return type == Type::list ? Json(std::move(items)) : Json(std::move(members));
}

Result<Json5Node> parse_json5(std::string_view text, std::string_view file_name) {
  TRY(at(file_name, check_value_count(text, k_most_values)));
  Result<Json5Node> root = Parser(text).document();
  if (!root) {
    root.error().message.insert(0, fmt::format("{}:", file_name));
  }
  return root;
}

Result<Json> parse_lenient_json(std::string_view text, std::string_view file_name) {
  Result<Json> strict = at(file_name, parse_json(text));
  if (strict || !check_value_count(text, k_most_values)) {
    return strict;
  }
  return TRY(parse_json5(text, file_name)).value();
}

Result<Json> read_json_file(const fs::path& file) {
  return parse_lenient_json(TRY(read_file(file)), display_path(file));
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

} // namespace paceline
