#pragma once

#include "base/files.hpp"
#include "base/json/json.hpp"
#include "base/text.hpp"

namespace paceline {

// JSON as people and careless programs write it: JSON5, with raw control bytes allowed in strings.

// A value that knows where it stands in the text, so that the text can be edited in place.
struct Json5Node {
  enum class Type : std::uint8_t { scalar, list, object };

  Type type = Type::scalar;
  std::string key;
  Json scalar;
  std::vector<Json5Node> children;
  std::size_t key_start = 0; // the same as `start` for an item of a list
  std::size_t start = 0;
  std::size_t end = 0;
  std::optional<std::size_t> comma; // the offset of the comma after this node

  const Json5Node* find(std::string_view name) const; // the last member of that name, or null
  Json value() const;
};

// The 1-based number of the line that contains `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

// An error starts with "FILE:LINE:COLUMN: ".
Result<Json5Node> parse_json5(std::string_view text, std::string_view file_name);

// Tries strict JSON first, and then JSON5, which has a lower size limit. Google Benchmark's reports need
// JSON5 because they may contain bare NaNs.
Result<Json> parse_lenient_json(std::string_view text, std::string_view file_name);
Result<Json> read_json_file(const fs::path& file);

} // namespace paceline
