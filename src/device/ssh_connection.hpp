#pragma once

#include "base/process/process.hpp"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

namespace paceline {

// One connection to a machine, which all commands for it share. Safe to use from several threads.
class SshConnection {
public:
  // Returns one shared connection for each list of arguments. It lasts until the program ends.
  static SshConnection& to(const Strings& arguments);

  explicit SshConnection(Strings arguments) : m_arguments(std::move(arguments)) {}
  SshConnection(const SshConnection&) = delete;
  SshConnection& operator=(const SshConnection&) = delete;
  ~SshConnection();

  // Our folder on the machine. The first call connects. A machine that is out of reach once is not tried
  // again.
  Result<std::string> home();

  // Runs `script` in the machine's sh, with `command`'s limits. `redirect` is for this host's shell, as in
  // "<file". The script's exit code comes through; a dropped connection is an error.
  Result<ProcessResult> run(const std::string& script, Command command = {}, std::string_view redirect = {});

  // Uploads a file unless the machine already has that content, and returns its remote path.
  Result<std::string> put(const fs::path& file);

private:
  Strings client() const;
  Result<std::string> connect();
  Result<ProcessResult> run_in_session(const Command& command);
  Failed lost(const ProcessResult& process) const;

  Strings m_arguments;
  fs::path m_socket;
  std::mutex m_mutex;
  std::optional<Result<std::string>> m_home;
  std::mutex m_put_mutex;
  std::map<std::string, std::string> m_files; // remote paths, by local file identity
  std::mutex m_sessions_mutex;
  std::condition_variable m_session_ended;
  int m_open_sessions = 0;
  int m_most_sessions = 8; // sshd allows 10 by default, and is slow to see that one has ended
  std::jthread m_master;
};

} // namespace paceline
