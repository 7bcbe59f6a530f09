#pragma once

#include "base/json/json5.hpp"
#include "base/text.hpp"

#include <functional>
#include <map>

namespace paceline {

// Edits of a JSON5 text that keep its comments and follow its layout. Strict JSON stays strict. `parent` is a
// list or an object from parsing `text`, and is stale afterwards.

// Each key of `children` is the index of the existing child before which its texts are inserted.
void insert_children(std::string& text, const Json5Node& parent,
                     const std::map<std::size_t, Strings>& children);
void remove_children(std::string& text, const Json5Node& parent,
                     const std::function<bool(const Json5Node&)>& is_unwanted);

} // namespace paceline
