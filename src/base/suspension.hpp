#pragma once

#include "base/fd.hpp"
#include "base/file_lock.hpp"
#include "base/units.hpp"

#include <atomic>

namespace paceline {

// From now on Ctrl-Z frees every YieldingLock before it stops the program.
void catch_suspensions();

// A clock that stands still while the program is suspended, for budgets and deadlines.
Clock::time_point waking_time();

// A file lock that is released when the process is suspended (Ctrl-Z), so that it does not block others.
class YieldingLock {
public:
  explicit YieldingLock(Fd file);
  YieldingLock(YieldingLock&& other) noexcept;
  YieldingLock& operator=(YieldingLock&& other) noexcept;
  ~YieldingLock();

  // Returns `busy` if another thread or process holds the lock.
  LockAttempt try_take(LockMode mode);
  void release();
  // Converts this into an ordinary lock, which stays held during a suspension.
  Fd into_lasting() &&;
  // False if the process has been suspended since the lock was taken.
  bool is_held() const;
  int fd() const { return m_file.get(); }

private:
  Fd m_file;
  std::atomic<int>* m_slot = nullptr; // this lock's entry in the signal handler's table
  std::optional<unsigned> m_taken_in; // the suspension epoch in which the lock was taken
};

} // namespace paceline
