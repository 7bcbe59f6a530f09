#include "stages/shared/output_folder.hpp"

#include "base/json/json.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

namespace paceline {
namespace {

constexpr const char* k_list_name = ".paceline-files";

void remove_listed(const fs::path& folder, std::string_view list) {
  std::set<fs::path, std::greater<>> parents; // the deepest first
  for (const fs::path name : split_lines(list)) {
    if (name.empty() || name.is_absolute() ||
        std::ranges::any_of(name, [](const fs::path& part) { return part == ".." || part == "."; })) {
      continue;
    }
    remove_tree(folder / name);
    for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path()) {
      parents.insert(folder / parent);
    }
  }
  remove_drafts(folder);
  for (const fs::path& parent : parents) {
    remove_drafts(parent);
    ::rmdir(parent.c_str()); // only if that left it empty
  }
}

Result<> check_free(const fs::path& path) {
  if (is_file(path) || is_folder(path)) {
    return bad_input("{} is there already and paceline did not write it; move it, or choose another --out",
                     display_path(path));
  }
  return {};
}

} // namespace

Result<std::unique_ptr<OutputFolder>> OutputFolder::open(const fs::path& path, const Strings& needed,
                                                         const Strings& inputs) {
  const fs::path folder = absolute_path(path);
  const fs::path list_file = folder / k_list_name;
  const std::string earlier = read_file(list_file).value_or("");
  for (const std::string& name : needed) {
    if (!has(split_lines(earlier), name)) {
      TRY(check_free(folder / name));
    }
  }
  for (const std::string& input : inputs) {
    const auto holds_input = [&](std::string_view name) { return is_below(input, folder / name); };
    if (is_below(input, folder) && std::ranges::any_of(split_lines(earlier), holds_input)) {
      return bad_input("writing to {} would remove {}, which this command needs; choose another --out",
                       display_path(folder), display_path(input));
    }
  }
  TRY(make_folder(folder));
  Fd list(::open(list_file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!list) {
    return file_error("write", list_file, errno);
  }
  if (::flock(list.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return bad_input("another paceline process is writing to {}; choose another --out", display_path(folder));
  }
  remove_listed(folder, earlier);
  if (::ftruncate(list.get(), 0) != 0) {
    return file_error("write", list_file, errno);
  }
  return std::unique_ptr<OutputFolder>(new OutputFolder(folder, std::move(list)));
}

Result<fs::path> OutputFolder::claim(const std::string& name) {
  // The list has a name on each line, and whatever it names is removed by the next command.
  if (!is_inner_name(name)) {
    return bad_input("{} cannot be the name of a file in {}", json_string(name), display_path(m_path));
  }
  const std::scoped_lock lock(m_mutex);
  fs::path path = m_path / name;
  if (!m_claimed.contains(name)) {
    TRY(check_free(path));
    TRY(make_folder(path.parent_path()));
    if (!write_all(m_list.get(), name + "\n")) {
      return file_error("write", m_path / k_list_name, errno);
    }
    m_claimed.insert(name);
  }
  return path;
}

Result<> OutputFolder::write(const std::string& name, std::string_view content) {
  return write_file(TRY(claim(name)), content);
}

} // namespace paceline
