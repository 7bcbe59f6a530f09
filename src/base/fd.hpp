#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace paceline {

// Owns a file descriptor.
class Fd {
public:
  Fd() = default;
  explicit Fd(int fd) : m_fd(fd) {}
  Fd(Fd&& other) noexcept : m_fd(std::exchange(other.m_fd, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(m_fd, other.m_fd);
    return *this;
  }
  ~Fd() { close(); }

  int get() const { return m_fd; }
  explicit operator bool() const { return m_fd >= 0; }

  // False if the system reports a late write error.
  bool close();

private:
  int m_fd = -1;
};

// write_all() and read_some() retry after a signal or a short transfer. On failure, errno has the cause.
bool write_all(int fd, std::string_view data);
// Reads until `buffer` is full or the input ends, and returns the count.
std::optional<std::size_t> read_some(int fd, std::span<char> buffer);

} // namespace paceline
