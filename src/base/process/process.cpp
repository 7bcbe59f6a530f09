#include "base/process/process.hpp"

#include "base/interrupt.hpp"
#include "base/process/keeper.hpp"
#include "base/suspension.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

namespace paceline {
namespace {

// Keeps the start and the end of a stream, which hold the first error and the final message.
class BoundedText {
public:
  explicit BoundedText(std::size_t limit) : m_half(limit / 2) {}

  void add(std::string_view data) {
    m_text.append(data);
    if (m_text.size() > 4 * m_half) {
      drop_middle();
    }
  }

  std::string finish() {
    drop_middle();
    if (m_dropped > 0) {
      m_text.insert(m_half, fmt::format("\n[{} left out]\n", format_size(m_dropped)));
    }
    return std::move(m_text);
  }

private:
  void drop_middle() {
    if (m_text.size() > 2 * m_half) {
      const std::size_t surplus = m_text.size() - (2 * m_half);
      m_text.erase(m_half, surplus);
      m_dropped += surplus;
    }
  }

  std::size_t m_half;
  std::string m_text;
  std::uint64_t m_dropped = 0;
};

Failed cannot_start(const Command& command, std::string_view reason, int error_number) {
  const bool full = error_number == ENOSPC || error_number == EDQUOT;
  return fail(full ? ErrorKind::disk : ErrorKind::unavailable, "cannot run {}: {}{}", command.argv.front(),
              reason, std::generic_category().message(error_number));
}

Failed cannot_start(const Command& command, const StartFailure& failure) {
  switch (failure.step) {
  case StartStep::temp_folder:
    return cannot_start(command, "no folder can be made in TMPDIR: ", failure.error_number);
  case StartStep::cores:
    return cannot_start(command, "this host has none of the cores asked for: ", failure.error_number);
  case StartStep::network:
    return fail(ErrorKind::unavailable,
                "cannot run {}: the system forbids a private network namespace: {}\n{}", command.argv.front(),
                std::generic_category().message(failure.error_number), k_namespace_advice);
  case StartStep::folder:
  case StartStep::fork:
  case StartStep::exec:
    break;
  }
  return cannot_start(command, "", failure.error_number);
}

struct Channel {
  Fd ours;
  Fd theirs;
};

Channel open_pipe() {
  std::array ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

Channel open_socket() {
  std::array ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd open_input(std::string_view content) {
  Fd fd(::memfd_create("input", MFD_CLOEXEC));
  return fd && write_all(fd.get(), content) && ::lseek(fd.get(), 0, SEEK_SET) == 0 ? std::move(fd) : Fd();
}

std::string orders_for(const Command& command) {
  std::string env;
  for (const auto& [name, value] : command.env) {
    env.append(name).append("=").append(value).push_back('\0');
  }
  KeeperOrders orders{.limits = command.limits,
                      .is_batch = command.is_batch,
                      .private_network = command.private_network,
                      .folder_bytes = command.folder.native().size(),
                      .env_bytes = env.size()};
  for (const int core : command.cores) {
    CPU_SET(static_cast<std::size_t>(core), &orders.cores);
  }
  return std::string(reinterpret_cast<const char*>(&orders), sizeof orders) + command.folder.native() + env;
}

// `fds` become the keeper's descriptors 0 to 3.
Result<pid_t> spawn_keeper(const Command& command, const std::array<int, 4>& fds) {
  std::vector<char*> argv{const_cast<char*>(k_keeper_name)};
  for (const std::string& argument : command.argv) {
    argv.push_back(const_cast<char*>(argument.c_str()));
  }
  argv.push_back(nullptr);

  std::vector<char*> envp;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (command.hidden_env_prefix.empty() ||
        !std::string_view(*entry).starts_with(command.hidden_env_prefix)) {
      envp.push_back(*entry);
    }
  }
  envp.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int fd : fds) {
    ::posix_spawn_file_actions_adddup2(&actions, fd, target++);
  }

  // In a session of its own, the tree gets no Ctrl-C from the terminal and cannot wait for a password there.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error_number =
    ::posix_spawn(&pid, "/proc/self/exe", &actions, &attributes, argv.data(), envp.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error_number != 0) {
    return cannot_start(command, "", error_number);
  }
  return pid;
}

// Reads once from the non-blocking pipe, and closes it at EOF. Returns false if nothing was read.
bool drain_once(Fd& pipe, BoundedText& text) {
  std::array<char, 65536> buffer; // NOLINT(*-member-init): filled by read()
  const ssize_t count = pipe ? ::read(pipe.get(), buffer.data(), buffer.size()) : 0;
  if (count > 0) {
    text.add({buffer.data(), static_cast<std::size_t>(count)});
  } else if (count == 0) {
    pipe.close();
  }
  return count > 0;
}

// Reads until the keeper reports, not until EOF, because a process outside the tree may hold the pipes open.
void collect_output(int socket, int interrupt, Fd& out_pipe, Fd& err_pipe, BoundedText& out,
                    BoundedText& err) {
  for (bool reported = false; !reported;) {
    std::array<pollfd, 4> events{{{out_pipe.get(), POLLIN, 0},
                                  {err_pipe.get(), POLLIN, 0},
                                  {interrupt, POLLIN, 0},
                                  {socket, POLLIN, 0}}};
    ::poll(events.data(), events.size(), -1);
    drain_once(out_pipe, out);
    drain_once(err_pipe, err);
    if (events[2].revents != 0) {
      ::shutdown(socket, SHUT_WR);
      interrupt = -1;
    }
    reported = events[3].revents != 0;
  }
  constexpr int k_helpings_in_a_full_pipe = 16;
  for (int i = 0;
       i < k_helpings_in_a_full_pipe && (drain_once(out_pipe, out) || drain_once(err_pipe, err));) {
    ++i;
  }
}

} // namespace

ProcessLimits ProcessLimits::ending_by(const Deadline& deadline) const {
  return {deadline ? std::min<Duration>(timeout, std::max<Duration>(*deadline - waking_time(), 1ms))
                   : timeout,
          memory};
}

Result<ProcessResult> run_process(const Command& command) {
  const auto check_go_on = [&] { return command.is_cleanup ? Result<>() : check_interrupt(); };
  TRY(check_go_on());
  Channel held = command.holds_input ? open_socket() : Channel();
  const Fd input = command.holds_input ? std::move(held.theirs) : open_input(command.input);
  Channel out_pipe = open_pipe();
  Channel err_pipe = open_pipe();
  Channel socket = open_socket();
  if (!input || !out_pipe.ours || !err_pipe.ours || !socket.ours) {
    return cannot_start(command, "", errno);
  }
  const pid_t keeper = TRY(
    spawn_keeper(command, {input.get(), out_pipe.theirs.get(), err_pipe.theirs.get(), socket.theirs.get()}));
  for (Channel* channel : {&out_pipe, &err_pipe, &socket}) {
    channel->theirs.close();
  }
  const std::string orders = orders_for(command);
  ::send(socket.ours.get(), orders.data(), orders.size(), MSG_NOSIGNAL);

  BoundedText out(command.capture_limit);
  BoundedText err(command.capture_limit);
  collect_output(socket.ours.get(), command.is_cleanup ? -1 : interrupt_fd(), out_pipe.ours, err_pipe.ours,
                 out, err);
  KeeperReport report;
  const auto received = read_some(socket.ours.get(), {reinterpret_cast<char*>(&report), sizeof report});
  ::waitpid(keeper, nullptr, 0);

  TRY(check_go_on());
  if (received != sizeof report) {
    return fail(ErrorKind::unavailable, "the supervisor of {} was killed", command.argv.front());
  }
  if (report.start.error_number != 0) {
    return cannot_start(command, report.start);
  }
  return ProcessResult{report.ending, report.code, out.finish(),    err.finish(),
                       report.wall,   report.cpu,  report.peak_rss, command.limits};
}

std::string signal_name(int signal_number) {
  // sigabbrev_np() needs a newer glibc than our wheel may depend on.
  static const std::map<int, std::string_view> k_names{
    {SIGHUP, "HUP"},   {SIGINT, "INT"},   {SIGQUIT, "QUIT"},     {SIGILL, "ILL"},   {SIGTRAP, "TRAP"},
    {SIGABRT, "ABRT"}, {SIGBUS, "BUS"},   {SIGFPE, "FPE"},       {SIGKILL, "KILL"}, {SIGUSR1, "USR1"},
    {SIGSEGV, "SEGV"}, {SIGUSR2, "USR2"}, {SIGPIPE, "PIPE"},     {SIGALRM, "ALRM"}, {SIGTERM, "TERM"},
    {SIGXCPU, "XCPU"}, {SIGXFSZ, "XFSZ"}, {SIGVTALRM, "VTALRM"}, {SIGPROF, "PROF"}, {SIGPOLL, "POLL"},
    {SIGPWR, "PWR"},   {SIGSYS, "SYS"},   {SIGSTKFLT, "STKFLT"}};
  const auto name = k_names.find(signal_number);
  return name != k_names.end() ? fmt::format("SIG{}", name->second) : fmt::format("signal {}", signal_number);
}

std::string describe_ending(const ProcessResult& finished) {
  switch (finished.ending) {
  case Ending::signalled:
    return fmt::format("died of {}", signal_name(finished.code));
  case Ending::timed_out:
    return fmt::format("did not finish within {}", format_duration(finished.limits.timeout));
  case Ending::over_memory:
    return fmt::format("went over the memory limit of {}", format_size(finished.limits.memory));
  case Ending::exited:
    break;
  }
  return fmt::format("exited with code {}", finished.code);
}

} // namespace paceline
