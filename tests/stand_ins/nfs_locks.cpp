// For LD_PRELOAD: flock() by the rules of Linux's NFSv4 client, for the files below $NFS_ROOT.
//  - A lock on a folder never reaches the server, so it keeps no other node out.
//  - An exclusive lock needs a file that is open for writing, and a shared one a file that is open for
//  reading.
// $NFS_LOCKS may be "local", as with the mount option nolock, or "refused", as on a server without a lock
// manager. $NFS_NODE gives the process a host name of its own.

#include <fcntl.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

int refuse(int error_number) {
  errno = error_number;
  return -1;
}

} // namespace

extern "C" int flock(int fd, int operation) noexcept {
  std::error_code ignored;
  const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored);
  if (const std::string root = setting("NFS_ROOT"); !root.empty() && path.string().starts_with(root)) {
    if (std::filesystem::is_directory(path, ignored) || setting("NFS_LOCKS") == "local") {
      return 0;
    }
    if (setting("NFS_LOCKS") == "refused") {
      return refuse(ENOLCK);
    }
    const int access = ::fcntl(fd, F_GETFL) & O_ACCMODE;
    if (((operation & LOCK_EX) != 0 && access == O_RDONLY) ||
        ((operation & LOCK_SH) != 0 && access == O_WRONLY)) {
      return refuse(EBADF);
    }
  }
  return static_cast<int>(::syscall(SYS_flock, fd, operation));
}

extern "C" int gethostname(char* name, std::size_t size) noexcept {
  name[setting("NFS_NODE").copy(name, size - 1)] = '\0';
  return 0;
}
