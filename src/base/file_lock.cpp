#include "base/file_lock.hpp"

#include "base/interrupt.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

namespace paceline {
namespace {

Fd open_lock(const fs::path& path, int flags = 0) {
  // In a sticky folder, O_CREAT is refused on another user's file even though it exists.
  Fd fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags));
  if (!fd && errno == ENOENT) {
    fd = Fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
    if (fd) {
      ::fchmod(fd.get(), 0644); // whatever the umask, other users must be able to take it
    }
  }
  return fd;
}

} // namespace

Result<Fd> open_lock_file(const fs::path& path) {
  Fd fd = open_lock(path, O_NOFOLLOW);
  if (!fd && errno != ELOOP) {
    return fail(ErrorKind::unavailable, "{}", file_error("lock", path, errno).value().message);
  }
  if (struct stat status{}; !fd || ::fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
    return fail(ErrorKind::unavailable, "cannot lock {}: it is not a regular file", path.string());
  }
  return fd;
}

Result<Fd> lock_file(const fs::path& path, LockMode mode, const std::function<void()>& on_wait) {
  constexpr auto k_pause = 5ms;
  constexpr int k_pauses_before_notice = 400;
  Fd fd = open_lock(path);
  if (!fd) {
    return file_error("lock", path, errno);
  }
  const int operation = (mode == LockMode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB;
  for (int pauses = 0; ::flock(fd.get(), operation) != 0; ++pauses) {
    if (errno != EWOULDBLOCK) {
      return file_error("lock", path, errno);
    }
    if (pauses == k_pauses_before_notice && on_wait) {
      on_wait();
    }
    TRY(sleep_for(k_pause));
  }
  return fd;
}

std::optional<Fd> try_lock_file(const fs::path& path) {
  Fd fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (fd && ::flock(fd.get(), LOCK_EX | LOCK_NB) == 0) {
    return fd;
  }
  return std::nullopt;
}

} // namespace paceline
