#pragma once

#include "base/files.hpp"

namespace paceline {

// One process's folder below a store's tmp/, which other hosts may share. The folder's name includes the host
// name, and a locked file in it shows that the process is alive.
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

// Removes the scratch folders of dead processes. Returns whether any scratch folder remains.
bool sweep_scratch(const fs::path& parent);

} // namespace paceline
