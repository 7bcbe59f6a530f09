#include "device/ssh_connection.hpp"

#include "base/hash.hpp"

#include <future>

namespace paceline {
namespace {

constexpr std::string_view k_end_mark = "\npaceline-status ";

// ssh passes a command to the user's login shell, which may be csh or fish. The only quoting that they share
// with sh is a single-quoted line without quotes, backslashes or '!'. Those are escaped in octal, and printf
// restores them.
std::string for_any_login_shell(std::string_view script) {
  std::string escaped;
  for (const char c : script) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte >= ' ' && byte <= '~' && !contains("'\\!%", {&c, 1});
    escaped += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
  }
  return fmt::format(R"sh(sh -c 'eval "$(printf "$1")"' sh '{}')sh", escaped);
}

} // namespace

SshConnection& SshConnection::to(const Strings& arguments) {
  static std::mutex mutex;
  static std::map<Strings, SshConnection> connections;
  const std::scoped_lock lock(mutex);
  return connections.try_emplace(arguments, arguments).first->second;
}

SshConnection::~SshConnection() {
  if (m_master.joinable()) {
    Command stop{.argv = client(), .is_cleanup = true};
    stop.argv.insert(stop.argv.begin() + 1, {"-O", "exit"});
    ignore_error(run_process(stop));
  }
}

// ssh uses the first value of an option, so the user's options come after our required ones and before our
// defaults.
Strings SshConnection::client() const {
  Strings argv{"ssh", "-T", "-S", m_socket.string(), "-oControlPersist=no", "-oBatchMode=yes"};
  argv.insert(argv.end(), m_arguments.begin(), m_arguments.end() - 1);
  append(argv,
         {"-oConnectTimeout=15", "-oServerAliveInterval=5", "-oLogLevel=ERROR", "--", m_arguments.back()});
  return argv;
}

Failed SshConnection::lost(const ProcessResult& process) const {
  const auto lines = split_words(process.err, "\r\n");
  return Failed(
    Error{ErrorKind::unavailable,
          fmt::format(
            "the connection to {} failed or was lost: {}\ncheck that `ssh {} true` works without a prompt",
            m_arguments.back(),
            lines.empty() ? "ssh " + describe_ending(process) : shorten(printable(lines.back()), 300),
            shell_line(m_arguments)),
          "ssh: no connection"});
}

Result<std::string> SshConnection::connect() {
  // A socket's path must be short, which TMPDIR need not be. ssh makes it private, and removes it.
  m_socket = "/tmp/paceline-ssh-" + unique_name();
  Command master{.argv = client(), .limits = {std::chrono::days(30)}};
  master.argv.insert(master.argv.begin() + 1, {"-M", "-N"});
  std::packaged_task task([master] { return run_process(master); });
  auto ended = task.get_future();
  m_master = std::jthread(std::move(task));
  for (std::error_code ignored; !fs::exists(m_socket, ignored);) {
    if (ended.wait_for(10ms) == std::future_status::ready) {
      return lost(TRY(ended.get()));
    }
  }
  const ProcessResult made = TRY(
    run(R"(home=${XDG_CACHE_HOME:-$HOME/.cache}/paceline-device; mkdir -p "$home" && echo && echo "$home")"));
  if (!made.succeeded()) {
    return fail(ErrorKind::disk, "{} has no room for our files: {}", m_arguments.back(),
                trim(printable(made.err)));
  }
  return std::string(split_lines(made.out).back()); // a login script may have printed more
}

Result<std::string> SshConnection::home() {
  const std::scoped_lock lock(m_mutex);
  if (!m_home) {
    m_home = connect();
  }
  return *m_home;
}

// Limits concurrent sessions. A client that is refused a session opens its own connection, and sshd drops
// connections at random when many arrive at once.
Result<ProcessResult> SshConnection::run_in_session(const Command& command) {
  std::unique_lock lock(m_sessions_mutex);
  m_session_ended.wait(lock, [&] { return m_open_sessions < m_most_sessions; });
  ++m_open_sessions;
  lock.unlock();
  Result<ProcessResult> process = run_process(command);
  lock.lock();
  --m_open_sessions;
  if (process && contains(process->err, "Session open refused by peer") && m_most_sessions > 1) {
    --m_most_sessions;
  }
  m_session_ended.notify_all();
  return process;
}

Result<ProcessResult> SshConnection::run(const std::string& script, Command command,
                                         std::string_view redirect) {
  // ssh exits with 255 both for a lost connection and for a crash, so the script prints its own exit code.
  command.argv = client();
  command.argv.insert(command.argv.begin() + 1, "-oControlMaster=no");
  command.argv.push_back(
    for_any_login_shell(fmt::format("({}\n); printf '{}%d' $? >&2", script, k_end_mark)));
  if (!redirect.empty()) {
    command.argv.insert(command.argv.begin(), {"sh", "-c", fmt::format("exec \"$@\" {}", redirect), "sh"});
  }
  ProcessResult process = TRY(run_in_session(command));
  const std::size_t mark = process.err.rfind(k_end_mark);
  if (mark == std::string::npos) {
    return lost(process);
  }
  process.ending = Ending::exited;
  process.code =
    parse_number<int>(std::string_view(process.err).substr(mark + k_end_mark.size(), 3)).value_or(1);
  process.err.resize(mark);
  return process;
}

Result<std::string> SshConnection::put(const fs::path& file) {
  const std::string folder = TRY(home());
  const std::string identity = TRY(identity_of(file)).text + file.filename().string();
  const std::scoped_lock lock(m_put_mutex);
  if (!m_files.contains(identity)) {
    const fs::path there = fs::path(folder) / TRY(hash_file(file)).substr(0, 32) / file.filename();
    const std::string quoted = shell_quote(there.string());
    if (!TRY(run("test -f " + quoted)).succeeded()) {
      // A broken transfer looks like EOF to `cat`, so the size is checked.
      const std::string script = fmt::format(
        R"(f={}; mkdir -p "${{f%/*}}" && cat >"$f.$$" && [ $(wc -c <"$f.$$") = {} ] && chmod +x "$f.$$" && mv "$f.$$" "$f" || {{ rm -f "$f.$$"; false; }})",
        quoted, size_of(file));
      if (const ProcessResult sent = TRY(run(script, {.limits = {2h}}, "<" + shell_quote(file.string())));
          !sent.succeeded()) {
        return fail(ErrorKind::disk, "cannot copy {} to {}: {}", display_path(file), m_arguments.back(),
                    trim(printable(sent.err)));
      }
    }
    m_files[identity] = there.string();
  }
  return m_files[identity];
}

} // namespace paceline
