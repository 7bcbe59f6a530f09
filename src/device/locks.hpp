#pragma once

#include "base/progress.hpp"
#include "base/suspension.hpp"

namespace paceline {

struct LockSettings {
  fs::path folder; // empty for /tmp
  Duration timeout = 1h;
};

struct LockName {
  std::string file;
  std::string gate;    // an optional second lock that waiters hold, so that shared holders cannot starve them
  std::string machine; // the name used in messages
};

// The files through which the paceline processes of this host take turns. Safe to use from several threads.
class Locks {
public:
  // `spare_folder` is used, with a warning, if /tmp cannot be.
  Locks(LockSettings settings, fs::path spare_folder, Progress& progress)
    : m_settings(std::move(settings)), m_spare_folder(std::move(spare_folder)), m_progress(progress) {}

  // Waits for the lock, and reports which process holds it. Fails if another process holds it past the
  // timeout.
  Result<YieldingLock> take(const LockName& name, LockMode mode);

private:
  struct LockFile {
    fs::path path;
    YieldingLock lock;

    Result<bool> try_take(LockMode mode);
  };

  Result<LockFile> open(const std::string& file);

  LockSettings m_settings;
  fs::path m_spare_folder;
  Progress& m_progress;
  std::atomic<bool> m_has_warned = false;
  std::atomic<bool> m_has_given_up = false; // after one timeout, later cases fail without waiting
};

} // namespace paceline
