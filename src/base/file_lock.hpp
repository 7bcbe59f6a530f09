#pragma once

#include "base/files.hpp"

namespace paceline {

enum class LockMode : std::uint8_t { shared, exclusive };

// Creates the file if need be. Anyone may have made it, so a link or a pipe is refused.
Result<Fd> open_lock_file(const fs::path& path);

// A lock among threads and processes. It lasts while the descriptor is open, so a killed process frees it.
// Waits until the lock is free or the program is interrupted, and calls `on_wait` once if that takes a while.
Result<Fd> lock_file(const fs::path& path, LockMode mode, const std::function<void()>& on_wait = {});

// An exclusive lock on an existing file or folder, if it is free now.
std::optional<Fd> try_lock_file(const fs::path& path);

} // namespace paceline
