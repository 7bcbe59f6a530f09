#include "base/json/json5_edit.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_blanks = " \t";

std::size_t line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

std::string indent_at(std::string_view text, std::size_t offset) {
  const std::string_view line = text.substr(line_start(text, offset));
  return std::string(line.substr(0, line.find_first_not_of(k_blanks)));
}

// Past the comment that may follow on the same line.
std::size_t past_remark(std::string_view text, std::size_t offset) {
  const std::size_t next = std::min(text.find_first_not_of(k_blanks, offset), text.size());
  const std::size_t line_end = std::min(text.find_first_of("\r\n", next), text.size());
  const std::string_view remark = trim(text.substr(next, line_end - next));
  const bool is_one_comment =
    remark.starts_with("//") || (remark.starts_with("/*") && remark.find("*/", 2) == remark.size() - 2);
  return is_one_comment ? line_end : offset;
}

} // namespace

void insert_child(std::string& text, const Json5Node& parent, std::size_t index, std::string_view child) {
  const std::string newline = contains(text, "\r\n") ? "\r\n" : "\n";
  const std::vector<Json5Node>& children = parent.children;
  if (children.empty()) {
    const std::string outer = indent_at(text, parent.start);
    const bool closes_on_this_line = line_start(text, parent.end - 1) <= parent.start;
    text.insert(past_remark(text, parent.start + 1),
                fmt::format("{}{}{}{}{}", newline, outer, outer.empty() ? "  " : outer, child,
                            closes_on_this_line ? newline + outer : ""));
    return;
  }
  const Json5Node& neighbour = children[std::min(index, children.size() - 1)];
  const bool has_own_line =
    line_start(text, neighbour.key_start) + indent_at(text, neighbour.key_start).size() ==
    neighbour.key_start;
  const Json5Node* const previous = index > 0 ? &children[index - 1] : nullptr;
  const bool lacks_comma = previous != nullptr && !previous->comma;
  const std::size_t after =
    previous != nullptr ? previous->comma.value_or(previous->end - 1) + 1 : parent.start + 1;
  const std::string item = fmt::format("{}{}", child, lacks_comma ? "" : ",");
  if (has_own_line) {
    text.insert(past_remark(text, after), newline + indent_at(text, neighbour.key_start) + item);
  } else {
    text.insert(after, previous != nullptr ? " " + item : item + " ");
  }
  if (lacks_comma) {
    text.insert(after, ",");
  }
}

void remove_child(std::string& text, const Json5Node& parent, std::size_t index) {
  const Json5Node& child = parent.children[index];
  if (child.comma) {
    text.erase(*child.comma, 1);
  }
  text.erase(child.key_start, text.find_first_not_of(k_blanks, child.end) - child.key_start);
  const std::size_t start = line_start(text, child.key_start);
  if (const std::size_t end = text.find('\n', start);
      end != std::string::npos && trim(std::string_view(text).substr(start, end - start)).empty()) {
    text.erase(start, end + 1 - start);
  }
  if (const auto comma = index > 0 && !child.comma ? parent.children[index - 1].comma : std::nullopt) {
    text.erase(*comma, 1);
  }
}

} // namespace paceline
