#include "trace/tracy/stream.hpp"

#include <algorithm>
#include <utility>

namespace paceline {

bool TracyStream::next_batch() {
  if (m_ok) {
    m_batch = m_ahead.next(std::move(m_batch));
    m_next = m_batch.data();
    m_end = m_next + m_batch.size();
    m_ok = !m_batch.empty();
  }
  return m_ok;
}

void TracyStream::read_across_blocks(char* out, std::size_t count) {
  std::fill_n(out, count, '\0');
  while (count > 0 && (m_next != m_end || next_batch())) {
    const std::size_t part = std::min(count, static_cast<std::size_t>(m_end - m_next));
    out = std::copy_n(m_next, part, out);
    m_next += part;
    count -= part;
  }
}

void TracyStream::append_to(std::string& text, std::size_t count) {
  text.resize(text.size() + count);
  read_across_blocks(&text[text.size() - count], count);
}

void TracyStream::skip(std::uint64_t count) {
  while (count > 0 && (m_next != m_end || next_batch())) {
    const std::uint64_t part = std::min(count, static_cast<std::uint64_t>(m_end - m_next));
    m_next += part;
    count -= part;
  }
}

} // namespace paceline
