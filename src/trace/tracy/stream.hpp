#pragma once

#include "base/bytes.hpp"
#include "trace/byte_source.hpp"
#include "trace/tracy/blocks.hpp"
#include "trace/tracy/read_ahead.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace paceline {

// The content of a .tracy file, unpacked on another thread a little ahead of the reader. Once the file ends
// or proves damaged, ok() is false and everything reads as zero, so a reader need only check where it loops.
class TracyStream {
public:
  explicit TracyStream(ByteSource& source) : m_blocks(source) {}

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
  void read_across_blocks(char* out, std::size_t count);
  bool next_batch();

  TracyBlocks m_blocks;
  std::string m_batch;
  ReadAhead m_ahead{std::bind_front(&TracyBlocks::unpack_batch, &m_blocks)};
  bool m_ok = true;
  const char* m_next = nullptr;
  const char* m_end = nullptr;
};

} // namespace paceline
