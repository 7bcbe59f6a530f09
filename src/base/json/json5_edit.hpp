#pragma once

#include "base/json/json5.hpp"

namespace paceline {

// Edits of a JSON5 text that keep its comments and follow its layout. Strict JSON stays strict. `parent` is a
// list or an object from parsing `text`, and is stale afterwards.

void insert_child(std::string& text, const Json5Node& parent, std::size_t index, std::string_view child);
void remove_child(std::string& text, const Json5Node& parent, std::size_t index);

} // namespace paceline
