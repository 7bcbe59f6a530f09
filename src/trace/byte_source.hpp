#pragma once

#include "base/fd.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace paceline {

// Buffered, forward-only input from a file, a pipe or memory. Views stay valid until the next call.
class ByteSource {
public:
  explicit ByteSource(int fd) : m_file(fd), m_fd(fd) {}
  explicit ByteSource(std::string_view bytes) : m_unread(bytes) {}
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  ~ByteSource() = default;

  // The next `count` bytes, or all that remain if those are fewer.
  std::string_view peek(std::size_t count) {
    if (m_unread.size() < count) {
      refill(count);
    }
    return m_unread.substr(0, count);
  }

  std::string_view take(std::size_t count) {
    const std::string_view bytes = peek(count);
    m_unread.remove_prefix(bytes.size());
    m_position += bytes.size();
    return bytes;
  }

  // False if the input ended first.
  bool skip(std::uint64_t count);

  // Goes back to the start. False for anything but a regular file.
  bool rewind();

  std::uint64_t position() const { return m_position; }

private:
  void refill(std::size_t count);

  int m_file = -1;
  int m_fd = -1; // equals m_file until EOF, and is -1 after that
  std::string m_buffer;
  std::string_view m_unread;
  std::uint64_t m_position = 0;
};

} // namespace paceline
