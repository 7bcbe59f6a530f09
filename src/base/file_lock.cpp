#include "base/file_lock.hpp"

#include "base/interrupt.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

namespace paceline {
namespace {

constexpr int k_lock_flags = O_NONBLOCK | O_CLOEXEC;

// On a local disk, a file that can only be read can still be locked.
Fd open_existing(const fs::path& path, int flags = 0) {
  Fd fd(::open(path.c_str(), O_RDWR | k_lock_flags | flags));
  return fd || errno == ENOENT ? std::move(fd) : Fd(::open(path.c_str(), O_RDONLY | k_lock_flags | flags));
}

Fd open_lock(const fs::path& path, int flags = 0) {
  // In a sticky folder, O_CREAT is refused on another user's file even though it exists.
  Fd fd = open_existing(path, flags);
  if (!fd && errno == ENOENT) {
    fd = Fd(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | k_lock_flags, 0666));
    if (fd) {
      ::fchmod(fd.get(), 0666); // whatever the umask, other users must be able to take it
    }
  }
  return fd;
}

bool is_still_named(const Fd& file, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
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

LockAttempt try_lock(const Fd& file, LockMode mode) {
  if (::flock(file.get(), (mode == LockMode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return LockAttempt::taken;
  }
  return errno == EWOULDBLOCK ? LockAttempt::busy : LockAttempt::refused;
}

Result<Fd> lock_file(const fs::path& path, LockMode mode, IfRefused if_refused,
                     const std::function<void()>& on_wait) {
  constexpr auto k_pause = 5ms;
  constexpr int k_pauses_before_notice = 400;
  Fd fd = open_lock(path);
  if (!fd) {
    return file_error("lock", path, errno);
  }
  for (int pauses = 0;; ++pauses) {
    const LockAttempt attempt = try_lock(fd, mode);
    if (attempt == LockAttempt::refused && if_refused == IfRefused::fail) {
      return file_error("lock", path, errno);
    }
    if (attempt != LockAttempt::busy) {
      return fd;
    }
    if (pauses == k_pauses_before_notice && on_wait) {
      on_wait();
    }
    TRY(sleep_for(k_pause));
  }
}

std::optional<Fd> try_lock_file(const fs::path& path) {
  Fd fd = open_existing(path);
  if (fd && try_lock(fd, LockMode::exclusive) == LockAttempt::taken) {
    return fd;
  }
  return std::nullopt;
}

Result<FolderLock> FolderLock::take(const fs::path& folder, IfRefused if_refused) {
  const fs::path file = folder / ".paceline.lock";
  while (true) {
    const Fd before = open_lock(file);
    Result<Fd> lock = lock_file(file, LockMode::exclusive, if_refused);
    // The previous holder may have removed the file while we waited. NFS then refuses the lock.
    if (lock && is_still_named(*lock, file)) {
      return FolderLock(file, std::move(*lock));
    }
    if (!lock && (!before || is_still_named(before, file))) {
      return Failed(lock.error());
    }
    TRY(sleep_for(5ms));
  }
}

FolderLock::~FolderLock() {
  if (m_lock) {
    remove_tree(m_file);
  }
}

} // namespace paceline
