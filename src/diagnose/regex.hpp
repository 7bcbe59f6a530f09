#pragma once

// RE2, because std::regex overflows the stack on the long lines that a compiler prints.

#include <re2/re2.h>

#include <string_view>

namespace paceline {

// Wraps RE2::PartialMatch, which may not accept a std::string_view when RE2 is built on Abseil.
template <typename... Groups>
bool finds_match(std::string_view text, const RE2& pattern, Groups... groups) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern, groups...);
}

} // namespace paceline
