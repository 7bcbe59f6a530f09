#pragma once

#include "base/bytes.hpp"
#include "trace/byte_source.hpp"

#include <cstdint>
#include <memory>
#include <vector>

struct ZSTD_DCtx_s;

namespace paceline {

bool is_tracy_magic(std::string_view first_four_bytes);

// The content of a .tracy file, unpacked a block at a time. Once the file ends or proves damaged, ok() is
// false and everything reads as zero, so a reader need only check where it loops.
class TracyStream {
public:
  explicit TracyStream(ByteSource& source);

  bool ok() const { return m_ok; }
  void fail() {
    m_ok = false;
    m_next = m_end;
  }

  template <typename T>
  T read() {
    T value; // NOLINT(*-member-init): copied into
    if (static_cast<std::size_t>(m_end - m_next) < sizeof value) [[unlikely]] {
      read_across_blocks(reinterpret_cast<char*>(&value), sizeof value);
      return value;
    }
    std::memcpy(&value, m_next, sizeof value);
    m_next += sizeof value;
    return value;
  }

  void append_to(std::string& text, std::size_t count);
  void skip(std::uint64_t count);

private:
  // Blocks take turns among several streams, each with a history of its own.
  struct Lane {
    std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd{nullptr, nullptr};
    std::string block;
    std::string previous_block;
  };

  void read_across_blocks(char* out, std::size_t count);
  bool next_block();
  static std::size_t unpack_zstd(Lane& lane, std::string_view packed);
  static std::size_t unpack_lz4(Lane& lane, std::string_view packed);

  ByteSource& m_source;
  std::vector<Lane> m_lanes;
  bool m_is_zstd = true;
  bool m_ok = true;
  std::uint64_t m_blocks = 0;
  const char* m_next = nullptr;
  const char* m_end = nullptr;
};

} // namespace paceline
