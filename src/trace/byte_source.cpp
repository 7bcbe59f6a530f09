#include "trace/byte_source.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace paceline {
namespace {

constexpr std::size_t k_read_size = std::size_t{128} * 1024; // small enough to stay in the L2 cache

} // namespace

void ByteSource::refill(std::size_t count) {
  if (m_fd < 0) {
    return;
  }
  const std::size_t kept = m_unread.size();
  if (kept > 0) {
    std::memmove(m_buffer.data(), m_unread.data(), kept);
  }
  m_buffer.resize(std::max({m_buffer.size(), count, k_read_size}));
  const std::size_t added = read_some(m_fd, std::span(m_buffer).subspan(kept)).value_or(0);
  m_unread = {m_buffer.data(), kept + added};
  if (m_unread.size() < m_buffer.size()) {
    m_fd = -1;
  }
}

bool ByteSource::rewind() {
  if (m_file < 0 || ::lseek(m_file, 0, SEEK_SET) != 0) {
    return false;
  }
  m_fd = m_file;
  m_unread = {};
  m_position = 0;
  return true;
}

bool ByteSource::skip(std::uint64_t count) {
  while (count > 0) {
    const std::size_t taken = take(std::min<std::uint64_t>(count, k_read_size)).size();
    if (taken == 0) {
      return false;
    }
    count -= taken;
  }
  return true;
}

} // namespace paceline
