#include "base/process/keeper.hpp"

#include "base/process/process_tree.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace paceline {
namespace {

constexpr Duration k_grace_after_term = 2s;
constexpr Duration k_patience_after_kill = 5s; // a process that is stuck in the kernel cannot be ended
constexpr Duration k_memory_check_interval = 25ms;

template <typename T>
std::span<char> bytes_of(T& value) {
  return {reinterpret_cast<char*>(&value), sizeof value};
}

template <typename T>
void send_value(int fd, T value) {
  write_all(fd, {bytes_of(value).data(), sizeof value});
}

bool write_setting(const char* path, std::string_view value) {
  const Fd fd(::open(path, O_WRONLY | O_CLOEXEC));
  return fd && write_all(fd.get(), value);
}

bool enter_private_network() {
  const auto user = ::getuid();
  const auto group = ::getgid();
  // Without privileges, a network namespace can be had only inside a new user namespace.
  if (::unshare(CLONE_NEWNET) != 0 &&
      (::unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0 || !write_setting("/proc/self/setgroups", "deny") ||
       !write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", user)) ||
       !write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", group)))) {
    return false;
  }
  const Fd socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq loopback{};
  std::memcpy(loopback.ifr_name, "lo", sizeof "lo");
  loopback.ifr_flags = IFF_UP | IFF_RUNNING;
  return ::ioctl(socket.get(), SIOCSIFFLAGS, &loopback) == 0;
}

// Runs in the new child, and returns only if the program could not be started.
StartStep exec_child(char** argv, const KeeperOrders& orders) {
  ::setpgid(0, 0);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  const rlimit no_core_files{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_files);
  if (CPU_COUNT(&orders.cores) > 0 && ::sched_setaffinity(0, sizeof orders.cores, &orders.cores) != 0) {
    return StartStep::cores;
  }
  if (const sched_param priority{}; orders.is_batch) {
    ::sched_setscheduler(0, SCHED_BATCH, &priority); // where a sandbox refuses, times are only noisier
  }
  if (orders.private_network && !enter_private_network()) {
    return StartStep::network;
  }
  ::prctl(PR_SET_PDEATHSIG, SIGKILL); // in case the keeper itself is killed
  ::execvp(argv[0], argv);
  return StartStep::exec;
}

class Keeper {
public:
  explicit Keeper(const KeeperOrders& orders) : m_orders(orders) {
    sigset_t watched;
    ::sigemptyset(&watched);
    for (const int signal_number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) {
      ::sigaddset(&watched, signal_number);
    }
    ::sigprocmask(SIG_BLOCK, &watched, nullptr);
    m_signals = Fd(::signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  }

  KeeperReport run(char** argv) {
    m_report.start = start(argv);
    const std::optional<Ending> verdict = watch();
    end_tree();
    const bool peak_was_over = m_orders.limits.memory != 0 && m_report.peak_rss > m_orders.limits.memory;
    m_report.ending = verdict.value_or(peak_was_over ? Ending::over_memory : m_report.ending);
    return m_report;
  }

private:
  StartFailure start(char** argv) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
      return {StartStep::fork, errno};
    }
    const Fd reader(ends[0]);
    Fd writer(ends[1]);
    m_started = Clock::now();
    m_child = ::fork();
    if (m_child < 0) {
      return {StartStep::fork, errno};
    }
    if (m_child == 0) {
      const StartStep step = exec_child(argv, m_orders);
      send_value(writer.get(), StartFailure{step, errno});
      ::_exit(EXIT_FAILURE);
    }
    writer.close();
    StartFailure failure; // a successful exec closes the pipe with nothing in it
    read_some(reader.get(), bytes_of(failure));
    return failure;
  }

  // Waits until the child exits or must be stopped. Returns the limit that it exceeded, if any.
  std::optional<Ending> watch() {
    const ProcessLimits& limits = m_orders.limits;
    while (reap() && m_child > 0) {
      const Duration left = m_started + limits.timeout - Clock::now();
      if (left <= 0s) {
        return Ending::timed_out;
      }
      if (limits.memory != 0 && resident_bytes() > limits.memory) {
        return Ending::over_memory;
      }
      if (told_to_stop_within(std::min<Duration>(left, limits.memory != 0 ? k_memory_check_interval : 1h),
                              k_keeper_socket)) {
        break;
      }
    }
    return std::nullopt;
  }

  // Waits up to `time` for a signal or for `socket` to close. SIGCHLD ends the wait but returns false.
  bool told_to_stop_within(Duration time, int socket) {
    std::array<pollfd, 2> events{{{m_signals.get(), POLLIN, 0}, {socket, POLLIN, 0}}};
    ::poll(events.data(), events.size(),
           static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
    bool stop = events[1].revents != 0;
    signalfd_siginfo signal{};
    while (::read(m_signals.get(), &signal, sizeof signal) > 0) {
      stop = stop || signal.ssi_signo != SIGCHLD;
    }
    return stop;
  }

  // Collects every process that has ended, and says whether any is left.
  bool reap() {
    int status = 0;
    rusage usage{};
    pid_t pid = 0;
    while ((pid = ::wait4(-1, &status, WNOHANG, &usage)) > 0) {
      for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
        m_report.cpu += std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
      }
      m_report.peak_rss = std::max(m_report.peak_rss, static_cast<std::uint64_t>(usage.ru_maxrss) * 1024);
      if (pid == m_child) {
        m_child = 0;
        m_report.wall = Clock::now() - m_started;
        m_report.ending = WIFSIGNALED(status) ? Ending::signalled : Ending::exited;
        m_report.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
      }
    }
    return pid == 0;
  }

  static std::uint64_t resident_bytes() {
    std::uint64_t total = 0;
    for (const Descendant& process : descendants_of(::getpid())) {
      total += process.resident_bytes;
    }
    return total;
  }

  void signal_tree(int signal_number) const {
    const pid_t group = m_child; // 0 once the child is reaped, since its pid may be reused
    if (group > 0) {
      ::kill(-group, signal_number);
    }
    for (const Descendant& process : descendants_of(::getpid())) {
      if (::getpgid(process.pid) != group) {
        ::kill(process.pid, signal_number);
      }
    }
  }

  // TERM comes first because it lets a compiler or a container client clean up.
  void end_tree() {
    if (!reap()) {
      return;
    }
    signal_tree(SIGTERM);
    const auto kill_from = Clock::now() + k_grace_after_term;
    while (reap() && Clock::now() < kill_from + k_patience_after_kill) {
      if (Clock::now() >= kill_from) {
        signal_tree(SIGKILL);
      }
      told_to_stop_within(20ms, -1);
    }
  }

  KeeperOrders m_orders;
  KeeperReport m_report{.ending = Ending::signalled, .code = SIGKILL};
  Fd m_signals;
  pid_t m_child = 0;
  Clock::time_point m_started;
};

KeeperReport keep(char** argv, const KeeperOrders& orders, const std::string& folder, std::string& env) {
  if (!folder.empty() && ::chdir(folder.c_str()) != 0) {
    return {.start = {StartStep::folder, errno}};
  }
  std::string temp_folder = get_env("TMPDIR").value_or("/tmp") + "/paceline-XXXXXX";
  if (::mkdtemp(temp_folder.data()) == nullptr) {
    return {.start = {StartStep::temp_folder, errno}};
  }
  ::setenv("TMPDIR", temp_folder.c_str(), 1);
  for (std::size_t entry = 0; entry < env.size(); entry = env.find('\0', entry) + 1) {
    ::putenv(&env[entry]);
  }
  const KeeperReport report = Keeper(orders).run(argv);
  if (::rmdir(temp_folder.c_str()) != 0) {
    remove_tree(temp_folder);
  }
  return report;
}

} // namespace

void become_keeper_if_asked(char** argv) {
  if (argv[0] == nullptr || std::string_view(argv[0]) != k_keeper_name) {
    return;
  }
  ::prctl(PR_SET_NAME, k_keeper_name);
  ::fcntl(k_keeper_socket, F_SETFD, FD_CLOEXEC);
  KeeperOrders orders;
  if (read_some(k_keeper_socket, bytes_of(orders)) != sizeof orders) {
    ::_exit(EXIT_FAILURE);
  }
  std::string folder(orders.folder_bytes, '\0');
  std::string env(orders.env_bytes, '\0');
  if (read_some(k_keeper_socket, folder) != folder.size() || read_some(k_keeper_socket, env) != env.size()) {
    ::_exit(EXIT_FAILURE);
  }
  send_value(k_keeper_socket, keep(argv + 1, orders, folder, env));
  ::_exit(EXIT_SUCCESS);
}

} // namespace paceline
