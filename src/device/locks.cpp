#include "device/locks.hpp"

#include "base/interrupt.hpp"
#include "base/process/lock_holders.hpp"
#include "base/text.hpp"

#include <unistd.h>

namespace paceline {
namespace {

constexpr Duration k_first_notice = 2s;
constexpr Duration k_notice_interval = 1min;

// An exclusive waiter releases the gate every other minute. A shared holder may be a build that takes hours,
// and other compiles must not be blocked for that long.
bool stands_aside(LockMode mode, Duration waited) {
  return mode == LockMode::exclusive && (waited / 1min) % 2 == 1;
}

// Nothing if this process is the only holder, since its own work has deadlines.
std::optional<std::string> describe_others(std::vector<pid_t> holders) {
  if (std::erase(holders, ::getpid()) > 0 && holders.empty()) {
    return std::nullopt;
  }
  Strings others(holders.size());
  std::ranges::transform(holders, others.begin(), describe_process);
  return others.empty() ? "a process that cannot be seen from here" : join(others, " and ");
}

} // namespace

Result<bool> Locks::LockFile::try_take(LockMode mode) {
  const LockAttempt attempt = lock.try_take(mode);
  if (attempt == LockAttempt::refused) {
    return fail(ErrorKind::unavailable, "cannot lock {}: {}\nname a folder on a local disk with --lock-dir",
                path.string(), std::generic_category().message(errno));
  }
  return attempt == LockAttempt::taken;
}

// The files are in a fixed place, because processes with different caches and TMPDIRs still share the cores.
Result<Locks::LockFile> Locks::open(const std::string& file) {
  fs::path path = (m_settings.folder.empty() ? "/tmp" : m_settings.folder) / file;
  if (!m_settings.folder.empty()) {
    TRY(make_folder(m_settings.folder));
  }
  Result<Fd> fd = open_lock_file(path);
  if (!fd && m_settings.folder.empty()) {
    if (!m_has_warned.exchange(true)) {
      m_progress.warn(
        fmt::format("{}, so only processes with this cache take turns to measure; name a folder "
                    "that all share with --lock-dir",
                    fd.error().message));
    }
    path = m_spare_folder / file;
    fd = open_lock_file(path);
  }
  return LockFile{path, YieldingLock(TRY(std::move(fd)))};
}

Result<YieldingLock> Locks::take(const LockName& name, LockMode mode) {
  LockFile wanted = TRY(open(name.file));
  std::optional<LockFile> gate;
  if (!name.gate.empty()) {
    gate = TRY(open(name.gate));
  }
  const Duration timeout = m_has_given_up ? Duration() : m_settings.timeout;
  const auto started = waking_time();
  for (Duration next_look = std::min(k_first_notice, timeout);;) {
    const Duration waited = waking_time() - started;
    bool is_through_gate = true;
    if (gate && stands_aside(mode, waited)) {
      gate->lock.release();
    } else if (gate) {
      is_through_gate = TRY(gate->try_take(LockMode::exclusive));
    }
    if (is_through_gate && TRY(wanted.try_take(mode))) {
      m_has_given_up = false;
      return std::move(wanted.lock);
    }
    if (waited >= next_look) {
      const bool is_only_at_gate = gate && !is_through_gate && lock_holders(wanted.lock.fd()).empty();
      const LockFile& obstacle = is_only_at_gate ? *gate : wanted;
      const auto others = describe_others(lock_holders(obstacle.lock.fd()));
      if (others && waited >= timeout) {
        m_has_given_up = true;
        return Failed(Error{ErrorKind::unavailable,
                            fmt::format("{} was not free within {}: {} held {}\nresume or end it, or see "
                                        "--lock-timeout and --lock-dir",
                                        name.machine, format_duration(m_settings.timeout), *others,
                                        obstacle.path.string()),
                            "lock: timeout"});
      }
      if (others) {
        m_progress.note(
          fmt::format("waiting for another paceline process on {}, for {} so far: {} is held by {}",
                      name.machine, format_duration(waited), obstacle.path.string(), *others));
      }
      next_look = std::clamp(timeout, waited + 100ms, waited + k_notice_interval);
    }
    TRY(sleep_for(5ms));
  }
}

} // namespace paceline
