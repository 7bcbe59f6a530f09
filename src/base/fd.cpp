#include "base/fd.hpp"

#include <unistd.h>

#include <cerrno>

namespace paceline {

bool Fd::close() {
  return m_fd < 0 || ::close(std::exchange(m_fd, -1)) == 0;
}

bool write_all(int fd, std::string_view data) {
  while (!data.empty()) {
    const ssize_t written = ::write(fd, data.data(), data.size());
    if (written >= 0) {
      data.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::optional<std::size_t> read_some(int fd, std::span<char> buffer) {
  std::size_t total = 0;
  while (total < buffer.size()) {
    const ssize_t count = ::read(fd, &buffer[total], buffer.size() - total);
    if (count == 0) {
      break;
    }
    if (count > 0) {
      total += static_cast<std::size_t>(count);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return total;
}

} // namespace paceline
