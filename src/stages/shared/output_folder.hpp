#pragma once

#include "base/files.hpp"
#include "base/text.hpp"

#include <memory>
#include <mutex>
#include <set>

namespace paceline {

inline constexpr const char* k_runs_folder = "paceline-out";
inline constexpr const char* k_latest_run = "paceline-out/latest";

// The folder that a command writes its results to. It may hold other people's files, so it keeps a list of
// ours, and only those are ever replaced or removed.
class OutputFolder {
public:
  // Removes what an earlier command wrote there. Fails if someone else's file has one of the `needed` names,
  // or if one of the `inputs` would go.
  static Result<std::unique_ptr<OutputFolder>> open(const fs::path& path, const Strings& needed,
                                                    const Strings& inputs = {});

  const fs::path& path() const { return m_path; }

  // Makes `name`, a file or a folder, ours, and returns where to put it.
  Result<fs::path> claim(const std::string& name);
  Result<> write(const std::string& name, std::string_view content);

private:
  OutputFolder(fs::path path, Fd list) : m_path(std::move(path)), m_list(std::move(list)) {}

  fs::path m_path;
  Fd m_list; // locked for as long as we write here
  std::mutex m_mutex;
  std::set<std::string> m_claimed;
};

} // namespace paceline
