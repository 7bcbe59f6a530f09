#pragma once

#include <bit>
#include <cstring>
#include <string_view>

namespace paceline {

static_assert(std::endian::native == std::endian::little, "every binary format read here is little-endian");

// The value at `offset`, which need not be aligned. Past the end of `bytes` it reads as zero.
template <typename T>
T load(std::string_view bytes, std::size_t offset) {
  T value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset) {
    std::memcpy(&value, &bytes[offset], sizeof value);
  }
  return value;
}

// Like substr, but empty instead of throwing when `offset` is past the end.
inline std::string_view slice(std::string_view bytes, std::size_t offset,
                              std::size_t count = std::string_view::npos) {
  return offset <= bytes.size() ? bytes.substr(offset, count) : std::string_view();
}

} // namespace paceline
