#pragma once

#include <array>
#include <cstdint>

namespace paceline {

enum class Stage : std::uint8_t { fetch, import, compile, run, verify, measure, limit };

constexpr auto enum_names(Stage /*tag*/) {
  return std::array{"fetch", "import", "compile", "run", "verify", "measure", "limit"};
}

} // namespace paceline
