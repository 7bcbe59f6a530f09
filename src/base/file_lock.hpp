#pragma once

// Locks among threads, processes and the hosts that share a file system. NFS locks only regular files, and
// gives an exclusive lock only to one that is open for writing.

#include "base/files.hpp"

namespace paceline {

enum class LockMode : std::uint8_t { shared, exclusive };

// `refused` means that the file system does not support locks. errno then has the cause.
enum class LockAttempt : std::uint8_t { taken, busy, refused };
enum class IfRefused : std::uint8_t { fail, go_on };

// Creates the file if needed. Another user may have created it, so a symlink or a pipe is refused.
Result<Fd> open_lock_file(const fs::path& path);

LockAttempt try_lock(const Fd& file, LockMode mode);

// Waits until the lock is free or the program is interrupted, and calls `on_wait` once if that takes a while.
// The lock lasts while the descriptor is open, so a killed process releases it.
Result<Fd> lock_file(const fs::path& path, LockMode mode, IfRefused if_refused,
                     const std::function<void()>& on_wait = {});

// An exclusive lock on an existing file, if it is free now.
std::optional<Fd> try_lock_file(const fs::path& path);

// An exclusive lock on a folder, held through a lock file in it that the destructor removes.
class FolderLock {
public:
  // Blocks until the lock is free.
  static Result<FolderLock> take(const fs::path& folder, IfRefused if_refused);

  FolderLock(FolderLock&&) = default;
  FolderLock& operator=(FolderLock&&) = delete;
  ~FolderLock();

private:
  FolderLock(fs::path file, Fd lock) : m_file(std::move(file)), m_lock(std::move(lock)) {}

  fs::path m_file;
  Fd m_lock;
};

} // namespace paceline
