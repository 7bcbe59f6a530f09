#include "stages/shared/output_folder.hpp"

#include "base/json/json.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace paceline {
namespace {

Result<> check_free(const fs::path& path) {
  if (is_file(path) || is_folder(path) || is_link(path)) {
    return bad_input("{} is there already and paceline did not write it; move it, or choose another --out",
                     display_path(path));
  }
  return {};
}

// Refuses a folder with another kind of result, which this command would remove without replacing it.
Result<> check_same_kind(const fs::path& folder, const FileList& earlier, const Strings& needed) {
  for (const auto& [file, kind] : {std::pair("bundle.json", "a bundle"),
                                   {"index.html", "a dashboard"},
                                   {"results.json", "the results of a run"}}) {
    if (earlier.contains(file) && !has(needed, file)) {
      return bad_input("{} holds {}, which this command would remove; choose another --out",
                       display_path(folder), kind);
    }
  }
  return {};
}

Result<> check_inputs_stay(const fs::path& folder, const FileList& earlier, const Strings& inputs) {
  if (earlier.empty()) {
    return {};
  }
  const fs::path real_folder = real_path(folder);
  for (const std::string& input : inputs) {
    const auto listed = earlier.find(real_path(input).lexically_relative(real_folder).string());
    if (listed != earlier.end() && (listed->second.empty() || listed->second == fingerprint_of(input) ||
                                    !contains(listed->first, "/"))) {
      return bad_input("writing to {} would remove {}, which this command needs; choose another --out",
                       display_path(folder), display_path(input));
    }
  }
  return {};
}

void remove_empty_folders(const fs::path& folder) {
  if (is_folder(folder) && !is_link(folder)) {
    std::ranges::for_each(list_folder(folder), remove_empty_folders);
    ::rmdir(folder.c_str());
  }
}

} // namespace

Result<std::unique_ptr<OutputFolder>> OutputFolder::open(const fs::path& path, const Strings& needed,
                                                         const Strings& inputs) {
  const fs::path folder = absolute_path(path);
  const fs::path list_file = folder / k_file_list_name;
  const FileList earlier = read_file_list(folder);
  TRY(check_inputs_stay(folder, earlier, inputs));
  TRY(check_same_kind(folder, earlier, needed));
  for (const std::string& name : needed) {
    if (!earlier.contains(name)) {
      TRY(check_free(folder / name));
    }
  }

  Result<> made = make_folder(folder);
  Fd list(
    ::open(list_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666));
  if (made && !list) {
    made = file_error("write", list_file, errno);
  }
  if (!made) {
    made.error().message += "; name a folder for the results with --out";
    return Failed(made.error());
  }
  if (::flock(list.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return bad_input("another paceline process is writing to {}; choose another --out", display_path(folder));
  }
  std::unique_ptr<OutputFolder> out(new OutputFolder(folder, std::move(list)));
  out->m_earlier = earlier;
  TRY(out->rewrite_list(earlier));
  remove_drafts(folder);
  return out;
}

Result<> OutputFolder::append_to_list(const FileList& lines) {
  if (!write_all(m_list.get(), to_text(lines))) {
    return file_error("write", m_path / k_file_list_name, errno);
  }
  return {};
}

Result<> OutputFolder::rewrite_list(const FileList& list) {
  if (::ftruncate(m_list.get(), 0) != 0) {
    return file_error("write", m_path / k_file_list_name, errno);
  }
  return append_to_list(list);
}

Result<> OutputFolder::add_to_list(const std::string& name) {
  // The list has a name on each line, and whatever it names is removed by the next command.
  if (!is_inner_name(name)) {
    return bad_input("{} cannot be the name of a file in {}", json_string(name), display_path(m_path));
  }
  if (passes_link(m_path, name)) {
    return bad_input("{} is reached through a link; remove that, or choose another --out",
                     display_path(m_path / name));
  }
  if (!m_earlier.contains(name) || m_earlier.at(name) == k_not_ours) {
    TRY(check_free(m_path / name));
  }
  TRY(make_folder((m_path / name).parent_path()));
  TRY(append_to_list({{name, ""}}));
  m_earlier.erase(name);
  m_claimed[name] = "";
  return {};
}

Result<fs::path> OutputFolder::claim(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  if (!m_claimed.contains(name)) {
    TRY(add_to_list(name));
  }
  return m_path / name;
}

Result<fs::path> OutputFolder::claim_folder(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  if (!m_claimed.contains(name)) {
    TRY(add_to_list(name));
    remove_files(earlier_below(name));
    remove_empty_folders(m_path / name);
    FileList theirs;
    for (const std::string& file : names_below(m_path, name)) {
      theirs[file] = m_earlier[file] = k_not_ours;
    }
    TRY(append_to_list(theirs));
    TRY(make_folder(m_path / name));
  }
  return m_path / name;
}

Result<> OutputFolder::write(const std::string& name, std::string_view content) {
  return write_file(TRY(claim(name)), content);
}

Result<> OutputFolder::seal(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  FileList sealed;
  for (const std::string& file : names_below(m_path, name)) {
    if (m_claimed.contains(file)) {
      sealed[file] = m_claimed[file] = fingerprint_of(m_path / file);
    }
  }
  return append_to_list(sealed);
}

Strings OutputFolder::earlier_below(const std::string& name) const {
  Strings names;
  const std::string prefix = name + "/";
  for (auto entry = m_earlier.lower_bound(prefix);
       entry != m_earlier.end() && entry->first.starts_with(prefix); ++entry) {
    names.push_back(entry->first);
  }
  return names;
}

bool OutputFolder::is_edited(const std::string& name) const {
  const std::string& fingerprint = m_earlier.at(name);
  return !fingerprint.empty() && is_file(m_path / name) && fingerprint != fingerprint_of(m_path / name);
}

// A file that was edited stays, and stays listed, so that the next command knows of the edit too.
void OutputFolder::remove_files(const Strings& names) {
  std::set<fs::path, std::greater<>> folders; // the deepest first
  for (const std::string& name : names) {
    if (!passes_link(m_path, name) && !is_edited(name)) {
      ::unlink((m_path / name).c_str());
      remove_empty_folders(m_path / name);
      for (fs::path folder = name; !folder.empty(); folder = folder.parent_path()) {
        folders.insert(folder);
      }
    }
    if (!is_edited(name)) {
      m_earlier.erase(name);
    }
  }
  for (const fs::path& folder : folders) {
    ::rmdir((m_path / folder).c_str()); // only if that left it empty
  }
}

bool OutputFolder::has_earlier(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  return m_earlier.contains(name);
}

bool OutputFolder::has_edits_below(const std::string& name) {
  const std::scoped_lock lock(m_mutex);
  return std::ranges::any_of(names_below(m_path, name), [&](const std::string& file) {
    return m_earlier.contains(file) ? is_edited(file) : !m_claimed.contains(file);
  });
}

void OutputFolder::remove_earlier(const std::string& name) {
  const std::scoped_lock lock(m_mutex);

  Strings names = earlier_below(name);
  if (m_earlier.contains(name)) {
    names.push_back(name);
  }
  remove_files(names);
}

Result<> OutputFolder::finish() {
  const std::scoped_lock lock(m_mutex);
  std::set<std::string> kept;
  for (const fs::path& folder : list_folder(m_path / k_repro_folder)) {
    if (const std::string name = folder.lexically_relative(m_path); has_edits_below(name)) {
      std::ranges::move(earlier_below(name), std::inserter(kept, kept.end()));
    }
  }
  Strings leftovers;
  for (const auto& [name, fingerprint] : m_earlier) {
    if (!kept.contains(name)) {
      leftovers.push_back(name);
    }
  }
  remove_files(leftovers);

  FileList list = m_earlier;
  for (const auto& [name, sealed] : m_claimed) {
    list[name] = sealed.empty() ? fingerprint_of(m_path / name) : sealed;
    for (const std::string& file : names_below(m_path, name)) {
      if (!m_earlier.contains(file)) {
        list[file] = fingerprint_of(m_path / file);
      }
    }
  }
  return rewrite_list(list);
}

} // namespace paceline
