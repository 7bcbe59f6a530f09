#include "base/suspension.hpp"

#include <poll.h>
#include <sys/file.h>

#include <array>
#include <csignal>
#include <system_error>

namespace paceline {
namespace {

// Descriptors, or 0 for a free slot. A thread holds a few locks at most.
std::array<std::atomic<int>, 4096> g_yielding_files;
// Incremented when a suspension starts and when it ends, so it is odd during one.
std::atomic<unsigned> g_epoch = 0;
std::atomic<Duration> g_time_suspended;
std::atomic<Clock::time_point> g_frozen_time;

void free_yielding_locks() {
  for (const std::atomic<int>& file : g_yielding_files) {
    if (const int fd = file; fd != 0) {
      ::flock(fd, LOCK_UN);
    }
  }
}

void on_suspension(int signal_number) {
  const int saved_errno = errno;
  const auto started = Clock::now();
  g_frozen_time = started - g_time_suspended.load();
  ++g_epoch;
  ::poll(nullptr, 0, 10); // lets a thread that is inside try_take() finish
  free_yielding_locks();

  // The default action stops the program here, in the way that the shell expects.
  struct sigaction ours{};
  const struct sigaction usual{};
  ::sigaction(signal_number, &usual, &ours);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  ::sigaddset(&blocked, signal_number);
  ::pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  ::raise(signal_number);

  g_time_suspended = g_time_suspended.load() + (Clock::now() - started);
  ++g_epoch;
  ::sigaction(signal_number, &ours, nullptr);
  errno = saved_errno;
}

} // namespace

void catch_suspensions() {
  struct sigaction action{};
  action.sa_handler = on_suspension;
  action.sa_flags = SA_RESTART;
  if (struct sigaction earlier{};
      ::sigaction(SIGTSTP, nullptr, &earlier) == 0 && earlier.sa_handler != SIG_IGN) {
    ::sigaction(SIGTSTP, &action, nullptr);
  }
}

Clock::time_point waking_time() {
  return g_epoch % 2 != 0 ? g_frozen_time.load() : Clock::now() - g_time_suspended.load();
}

YieldingLock::YieldingLock(Fd file) : m_file(std::move(file)) {
  for (std::atomic<int>& slot : g_yielding_files) {
    if (int free = 0; slot.compare_exchange_strong(free, m_file.get())) {
      m_slot = &slot;
      break;
    }
  }
}

YieldingLock::YieldingLock(YieldingLock&& other) noexcept
  : m_file(std::move(other.m_file)),
    m_slot(std::exchange(other.m_slot, nullptr)),
    m_taken_in(other.m_taken_in) {}

YieldingLock& YieldingLock::operator=(YieldingLock&& other) noexcept {
  std::swap(m_file, other.m_file);
  std::swap(m_slot, other.m_slot);
  std::swap(m_taken_in, other.m_taken_in);
  return *this;
}

YieldingLock::~YieldingLock() {
  if (m_slot != nullptr) {
    *m_slot = 0;
  }
}

LockAttempt YieldingLock::try_take(LockMode mode) {
  const unsigned epoch = g_epoch;
  const LockAttempt attempt = epoch % 2 != 0 ? LockAttempt::busy : try_lock(m_file, mode);
  if (attempt == LockAttempt::taken) {
    m_taken_in = epoch;
  }
  return attempt;
}

void YieldingLock::release() {
  ::flock(m_file.get(), LOCK_UN);
  m_taken_in.reset();
}

Fd YieldingLock::into_lasting() && {
  if (m_slot != nullptr) {
    *std::exchange(m_slot, nullptr) = 0;
  }
  return std::move(m_file);
}

bool YieldingLock::is_held() const {
  return m_taken_in == g_epoch.load();
}

} // namespace paceline
