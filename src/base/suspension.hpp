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

// A lock among threads and processes that a suspended process does not keep.
class YieldingLock {
public:
  explicit YieldingLock(Fd file);
  YieldingLock(YieldingLock&& other) noexcept;
  YieldingLock& operator=(YieldingLock&& other) noexcept;
  ~YieldingLock();

  // False if someone else has it.
  LockAttempt try_take(LockMode mode);
  void release();
  // Makes it a lock that is held even through a suspension.
  Fd into_lasting() &&;
  // A suspension ends that.
  bool is_held() const;
  int fd() const { return m_file.get(); }

private:
  Fd m_file;
  std::atomic<int>* m_slot = nullptr; // where the signal handler finds it
  std::optional<unsigned> m_taken_in; // the epoch
};

} // namespace paceline
