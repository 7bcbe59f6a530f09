#include "base/process/lock_holders.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

#include <pwd.h>
#include <sys/stat.h>

#include <array>

namespace paceline {
namespace {

std::string user_named(uid_t user) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  ::getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? entry.pw_name : std::to_string(user);
}

} // namespace

std::vector<pid_t> lock_holders(int fd) {
  struct stat status{};
  ::fstat(fd, &status);
  // A line reads "1: FLOCK ADVISORY WRITE 4711 fe:00:1234 0 EOF". Only the inode is matched, because on
  // overlayfs the device number differs from the one that stat() gives.
  const std::string inode = fmt::format(":{}", status.st_ino);
  const std::string locks = read_file("/proc/locks").value_or("");
  std::vector<pid_t> holders;
  for (const std::string_view line : split_lines(locks)) {
    const auto words = split_words(line);
    if (words.size() > 5 && words[1] == "FLOCK" && words[5].ends_with(inode)) {
      if (const pid_t pid = parse_number<pid_t>(words[4]).value_or(0); pid > 0 && !has(holders, pid)) {
        holders.push_back(pid);
      }
    }
  }
  return holders;
}

std::string describe_process(pid_t pid) {
  const std::string status = printable(read_file(fmt::format("/proc/{}/status", pid)).value_or(""));
  const std::string users = labelled_value(status, "Uid");
  const auto user = parse_number<uid_t>(users.substr(0, users.find('\t')));
  if (!user) {
    return fmt::format("process {}", pid);
  }
  const bool is_stopped = to_lower(labelled_value(status, "State")).starts_with('t');
  return fmt::format("process {} ({}, user {}, {})", pid, labelled_value(status, "Name"), user_named(*user),
                     is_stopped ? "stopped" : "running");
}

} // namespace paceline
