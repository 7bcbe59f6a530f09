#include "base/json/json5_edit.hpp"

#include <ranges>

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

// The offset after the comment that follows on the same line, or `offset` if there is no such comment.
std::size_t past_remark(std::string_view text, std::size_t offset) {
  const std::size_t next = std::min(text.find_first_not_of(k_blanks, offset), text.size());
  const std::size_t line_end = std::min(text.find_first_of("\r\n", next), text.size());
  const std::string_view remark = trim(text.substr(next, line_end - next));
  const bool is_one_comment =
    remark.starts_with("//") || (remark.starts_with("/*") && remark.find("*/", 2) == remark.size() - 2);
  return is_one_comment ? line_end : offset;
}

void insert_before(std::string& text, const Json5Node& parent, std::size_t index, const Strings& added,
                   const std::string& newline) {
  const std::vector<Json5Node>& children = parent.children;
  if (children.empty()) {
    const std::string outer = indent_at(text, parent.start);
    const std::string new_line = newline + outer + (outer.empty() ? "  " : outer);
    const bool closes_on_this_line = line_start(text, parent.end - 1) <= parent.start;
    text.insert(past_remark(text, parent.start + 1),
                new_line + join(added, "," + new_line) + (closes_on_this_line ? newline + outer : ""));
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
  const std::string gap = has_own_line ? newline + indent_at(text, neighbour.key_start) : " ";
  const std::string item = join(added, "," + gap) + (lacks_comma ? "" : ",");
  if (has_own_line) {
    text.insert(past_remark(text, after), gap + item);
  } else {
    text.insert(after, previous != nullptr ? " " + item : item + " ");
  }
  if (lacks_comma) {
    text.insert(after, ",");
  }
}

void remove_one(std::string& text, const Json5Node& child, const std::optional<std::size_t>& comma) {
  if (comma) {
    text.erase(*comma, 1);
  }
  text.erase(child.key_start, text.find_first_not_of(k_blanks, child.end) - child.key_start);
  const std::size_t start = line_start(text, child.key_start);
  if (const std::size_t end = text.find('\n', start);
      end != std::string::npos && trim(std::string_view(text).substr(start, end - start)).empty()) {
    text.erase(start, end + 1 - start);
  }
}

} // namespace

// Insertion and removal work backwards, so that the earlier offsets stay valid.
void insert_children(std::string& text, const Json5Node& parent,
                     const std::map<std::size_t, Strings>& children) {
  const std::string newline = contains(text, "\r\n") ? "\r\n" : "\n";
  for (const auto& [index, added] : std::views::reverse(children)) {
    insert_before(text, parent, index, added, newline);
  }
}

void remove_children(std::string& text, const Json5Node& parent,
                     const std::function<bool(const Json5Node&)>& is_unwanted) {
  bool must_lose_comma = false; // the list had no trailing comma, and this child now ends it
  for (const Json5Node& child : std::views::reverse(parent.children)) {
    const std::optional<std::size_t>& comma = child.comma;
    if (is_unwanted(child)) {
      remove_one(text, child, comma);
      must_lose_comma = must_lose_comma || !comma;
    } else if (std::exchange(must_lose_comma, false) && comma) {
      text.erase(*comma, 1);
    }
  }
}

} // namespace paceline
