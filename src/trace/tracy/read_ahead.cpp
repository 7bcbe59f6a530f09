#include "trace/tracy/read_ahead.hpp"

namespace paceline {
namespace {

constexpr std::size_t k_buffers_ahead = 3;

std::string take_first(std::deque<std::string>& buffers) {
  std::string first = std::move(buffers.front());
  buffers.pop_front();
  return first;
}

} // namespace

ReadAhead::ReadAhead(std::function<std::string(std::string)> fill)
  : m_free(k_buffers_ahead), m_worker([this, fill = std::move(fill)](const std::stop_token& stop) {
      std::unique_lock lock(m_mutex);
      for (bool has_more = true; has_more && m_changed.wait(lock, stop, [&] { return !m_free.empty(); });) {
        std::string buffer = take_first(m_free);
        lock.unlock();
        buffer = fill(std::move(buffer));
        has_more = !buffer.empty();
        lock.lock();
        m_filled.push_back(std::move(buffer));
        m_changed.notify_all();
      }
    }) {}

std::string ReadAhead::next(std::string used) {
  std::unique_lock lock(m_mutex);
  m_free.push_back(std::move(used));
  m_changed.notify_all();
  m_changed.wait(lock, [&] { return !m_filled.empty(); });
  return take_first(m_filled);
}

} // namespace paceline
