#pragma once

#include "base/files.hpp"

namespace paceline {

// The folder of one process below a store's tmp/, which other hosts may be using too. Its name says which
// host it is from, and a lock on a file in it says that its process lives.
class ScratchRoot {
public:
  static Result<ScratchRoot> create(const fs::path& parent);

  const fs::path& path() const { return m_folder.path(); }

private:
  ScratchRoot(TempFolder folder, Fd lock) : m_folder(std::move(folder)), m_lock(std::move(lock)) {}

  TempFolder m_folder;
  Fd m_lock; // closed first, since NFS keeps a folder that has an open file
};

bool is_scratch_name(const std::string& name);

// Removes those that killed processes left, and says whether any other is still there.
bool sweep_scratch(const fs::path& parent);

} // namespace paceline
