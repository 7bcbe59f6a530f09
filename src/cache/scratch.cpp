#include "cache/scratch.hpp"

#include "base/file_lock.hpp"
#include "base/process/host.hpp"

namespace paceline {
namespace {

constexpr const char* k_owner_lock_name = "owner.lock";
constexpr std::size_t k_unique_length = 16;
// A live process updates its folder's modification time with every tool that it runs.
constexpr Duration k_surely_abandoned = std::chrono::days(7);

std::string own_suffix() {
  return "@" + safe_file_name(host_name());
}

bool is_abandoned(const fs::path& folder) {
  // Some mounts keep locks local to each host, so a free lock proves nothing about another host's folder.
  if (folder.filename().string().ends_with(own_suffix()) && try_lock_file(folder / k_owner_lock_name)) {
    return true;
  }
  std::error_code error;
  const auto changed = fs::last_write_time(folder, error);
  if (error || fs::file_time_type::clock::now() - changed < k_surely_abandoned) {
    return false;
  }
  const Result<Fd> lock = open_lock_file(folder / k_owner_lock_name);
  return lock && try_lock(*lock, LockMode::exclusive) != LockAttempt::busy;
}

} // namespace

Result<ScratchRoot> ScratchRoot::create(const fs::path& parent) {
  TempFolder folder = TRY(TempFolder::create(parent, own_suffix()));
  // The file gets its name only once it is locked, or a sweep could take the folder for an abandoned one.
  Fd lock = TRY(lock_file(folder / "new.lock", LockMode::exclusive, IfRefused::go_on));
  TRY(move_file(folder / "new.lock", folder / k_owner_lock_name));
  return ScratchRoot(std::move(folder), std::move(lock));
}

// The "@HOST" suffix is optional, because paceline 0.1.0 did not write it.
bool is_scratch_name(const std::string& name) {
  return name.size() >= k_unique_length && name.find_first_not_of("0123456789abcdef") >= k_unique_length &&
         (name.size() == k_unique_length || name[k_unique_length] == '@');
}

bool sweep_scratch(const fs::path& parent) {
  bool is_any_left = false;
  for (const fs::path& folder : list_folder(parent)) {
    if (!is_scratch_name(folder.filename().string())) {
      continue;
    }
    if (is_abandoned(folder)) {
      remove_tree(folder);
    } else {
      is_any_left = true;
    }
  }
  return is_any_left;
}

} // namespace paceline
