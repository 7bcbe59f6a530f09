#pragma once

#include "base/text.hpp"
#include "stages/shared/file_list.hpp"

#include <memory>
#include <mutex>
#include <set>

namespace paceline {

// The folder that a command writes its results to. A file from an earlier command is removed when its
// replacement is written, or when this command finishes. Nothing else is ever removed.
class OutputFolder {
public:
  // Fails if someone else's file has one of the `needed` names, if the folder holds another kind of result,
  // or if one of the `inputs` would be removed.
  static Result<std::unique_ptr<OutputFolder>> open(const fs::path& path, const Strings& needed,
                                                    const Strings& inputs = {});

  const fs::path& path() const { return m_path; }

  // Lists `name` as ours, and returns its path. claim_folder() is for a folder that a tool fills.
  Result<fs::path> claim(const std::string& name);
  Result<fs::path> claim_folder(const std::string& name);
  Result<> write(const std::string& name, std::string_view content);

  // Fingerprints the claimed files below the folder `name`. Any later change counts as someone's edit.
  Result<> seal(const std::string& name);

  // Whether an earlier command left a file of this name.
  bool has_earlier(const std::string& name);
  // Whether someone has added or edited a file below this folder.
  bool has_edits_below(const std::string& name);
  // Removes the file `name`, or the files below that folder, if an earlier command left them and no one
  // edited them.
  void remove_earlier(const std::string& name);

  // Everything is written: removes what is left of the earlier command, except repro folders with edits.
  Result<> finish();

private:
  OutputFolder(fs::path path, Fd list) : m_path(std::move(path)), m_list(std::move(list)) {}

  Result<> add_to_list(const std::string& name);
  Result<> append_to_list(const FileList& lines);
  Result<> rewrite_list(const FileList& list);
  Strings earlier_below(const std::string& name) const;
  bool is_edited(const std::string& name) const;
  void remove_files(const Strings& names);

  fs::path m_path;
  Fd m_list; // locked for as long as we write here
  std::recursive_mutex m_mutex;
  FileList m_earlier;
  FileList m_claimed;
};

} // namespace paceline
