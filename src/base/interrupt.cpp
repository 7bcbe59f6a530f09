#include "base/interrupt.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace paceline {
namespace {

std::atomic<int> g_signal = 0;
std::atomic<int> g_event_fd = -1;

void on_signal(int signal_number) {
  const int saved_errno = errno;
  g_signal = signal_number;
  ::eventfd_write(g_event_fd, 1);
  errno = saved_errno;
}

} // namespace

void catch_interrupts() {
  std::signal(SIGCHLD, SIG_DFL); // if it was ignored, no child could be waited for
  g_event_fd = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  if (::sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) { // respect nohup
    ::sigaction(SIGHUP, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int interrupt_signal() {
  return g_signal;
}

int interrupt_fd() {
  return g_event_fd;
}

Result<> check_interrupt() {
  if (g_signal != 0) {
    return fail(ErrorKind::interrupted, "interrupted");
  }
  return {};
}

Result<> sleep_for(Duration duration) {
  pollfd event{g_event_fd, POLLIN, 0};
  ::poll(&event, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(duration).count()));
  return check_interrupt();
}

} // namespace paceline
