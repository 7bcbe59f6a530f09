#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace paceline {

// Has another thread fill buffers while the caller works through the earlier ones.
class ReadAhead {
public:
  // `fill` gets a buffer to reuse, and returns it filled, or empty at the end.
  explicit ReadAhead(std::function<std::string(std::string)> fill);

  // Recycles `used` and returns the next filled buffer. Must not be called again after it returns an empty
  // one.
  std::string next(std::string used);

private:
  std::mutex m_mutex;
  std::condition_variable_any m_changed;
  std::deque<std::string> m_free;
  std::deque<std::string> m_filled;
  std::jthread m_worker; // last, so that it stops before the rest goes away
};

} // namespace paceline
