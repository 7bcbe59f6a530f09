#include "base/files.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <random>
#include <set>

namespace paceline {
namespace {

constexpr std::size_t k_block_size = std::size_t{256} * 1024;
constexpr const char* k_draft_prefix = ".paceline-draft-";

ErrorKind kind_of(int error_number) {
  switch (error_number) {
  case ENOSPC:
  case EDQUOT:
  case EFBIG:
  case EROFS:
  case EIO:
    return ErrorKind::disk;
  case ENOENT:
  case ENOTDIR:
  case EISDIR:
  case EEXIST:
  case ENAMETOOLONG:
    return ErrorKind::bad_input;
  default:
    return ErrorKind::unavailable;
  }
}

Result<> check(const std::error_code& error, std::string_view action, const fs::path& path) {
  if (error) {
    return file_error(action, path, error.value());
  }
  return {};
}

// An O_TMPFILE file vanishes if we are killed while writing it. Not every file system supports that flag.
bool write_then_name(const fs::path& file, std::string_view content) {
  const Fd fd(::open((file.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  const std::string handle = fmt::format("/proc/self/fd/{}", fd.get());
  return fd && write_all(fd.get(), content) &&
         ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, file.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool write_named(const fs::path& file, std::string_view content) {
  Fd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  return fd && write_all(fd.get(), content) && fd.close();
}

void collect_files(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& files) {
  if (std::error_code ignored; !visited.insert(fs::canonical(folder, ignored)).second) {
    return; // links can form a loop
  }
  for (const fs::path& path : list_folder(folder)) {
    if (is_file(path)) {
      files.push_back(path);
    } else if (is_folder(path)) {
      collect_files(path, visited, files);
    }
  }
}

} // namespace

Failed file_error(std::string_view action, const fs::path& path, int error_number) {
  return fail(kind_of(error_number), "cannot {} {}: {}", action, display_path(path),
              std::generic_category().message(error_number));
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_read_only(const fs::path& path) {
  return ::access(path.c_str(), W_OK) != 0 && (errno == EROFS || errno == EACCES || errno == EPERM);
}

std::uint64_t size_of(const fs::path& file) {
  std::error_code error;
  const auto size = fs::file_size(file, error);
  return error ? 0 : size;
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::set<fs::path> visited;
  std::vector<fs::path> files;
  collect_files(folder, visited, files);
  return files;
}

std::vector<fs::path> files_at(const fs::path& path) {
  return is_file(path) ? std::vector{path} : files_below(path);
}

bool is_below(const fs::path& path, const fs::path& folder) {
  return (path.string() + "/").starts_with(folder.string() + "/");
}

bool is_link(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored);
}

fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  return error ? path : real;
}

std::string ending_of(const fs::path& file) {
  return to_lower(file.extension().string());
}

void remove_tree(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

fs::path absolute_path(const fs::path& path, const fs::path& base) {
  std::error_code ignored;
  const fs::path joined = base / path;
  const fs::path whole = fs::absolute(joined.empty() ? "." : joined, ignored);
  // ".." after a symbolic link is the file system's to resolve, not ours.
  const bool climbs = contains(whole.string() + "/", "/../");
  const fs::path normal =
    climbs ? fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename() : whole;
  fs::path result = normal.lexically_normal();
  const std::string text = result.string() + "/";
  if (const auto parts = split_once(text, fmt::format("/{}/", k_latest_run))) {
    result = real_path(fmt::format("{}/{}", parts->first, k_latest_run)) / parts->second;
  }
  return result.has_filename() ? result : result.parent_path();
}

std::string display_path(const fs::path& path) {
  const std::string relative = path.lexically_relative(absolute_path(".")).string();
  return relative.empty() || relative.starts_with("..") ? path.string() : relative;
}

std::string safe_file_name(std::string_view name) {
  std::string safe;
  for (const char byte : name) {
    const auto c = static_cast<unsigned char>(byte);
    if (c == '/') {
      safe += '.';
    } else if (std::isalnum(c) != 0 || c == '_' || c >= 0x80 || (c == '-' && !safe.empty())) {
      safe += byte;
    } else {
      safe += fmt::format("%{:02X}", c); // an escape keeps different names different
    }
  }
  return safe;
}

bool is_inner_name(std::string_view name) {
  return !name.empty() && !name.starts_with('/') && !has(split(name, '/'), "..") &&
         !has_control_character(name);
}

std::string unique_name() {
  std::random_device entropy;
  return fmt::format("{:08x}{:08x}", entropy(), entropy());
}

Result<Fd> open_for_reading(const fs::path& file) {
  Fd fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) {
    return file_error("read", file, errno);
  }
  return fd;
}

Result<> read_blocks(const fs::path& file, const std::function<bool(std::string_view)>& consume) {
  const Fd fd = TRY(open_for_reading(file));
  std::string block(std::clamp<std::uint64_t>(size_of(file) + 1, 4096, k_block_size), '\0');
  while (true) {
    const auto count = read_some(fd.get(), block);
    if (!count) {
      return file_error("read", file, errno);
    }
    if (*count == 0 || !consume({block.data(), *count})) {
      return {};
    }
  }
}

Result<std::string> read_start(const fs::path& file, std::size_t count) {
  std::string content;
  content.reserve(std::min<std::uint64_t>(count, size_of(file)));
  TRY(read_blocks(file, [&](std::string_view block) {
    content.append(block.substr(0, count - content.size()));
    return content.size() < count;
  }));
  return content;
}

Result<std::string> read_file(const fs::path& file, std::uint64_t limit) {
  if (size_of(file) <= limit) {
    // A pipe has no size, so the limit is checked again on what was read.
    if (auto content = read_start(file, limit + 1); !content || content->size() <= limit) {
      return content;
    }
  }
  return bad_input("{} is larger than {}, the limit for this kind of file", display_path(file),
                   format_size(limit));
}

Result<std::string> read_range(const fs::path& file, std::uint64_t start, std::uint64_t count) {
  const Fd fd = TRY(open_for_reading(file));
  std::string bytes(count, '\0');
  ::lseek(fd.get(), static_cast<off_t>(start), SEEK_SET);
  const auto received = read_some(fd.get(), bytes);
  if (!received) {
    return file_error("read", file, errno);
  }
  bytes.resize(*received);
  return bytes;
}

bool file_contains(const fs::path& file, std::string_view marker) {
  std::string window;
  bool found = false;
  ignore_error(read_blocks(file, [&](std::string_view block) {
    window.erase(0, window.size() - std::min(window.size(), marker.size())).append(block);
    found = contains(window, marker);
    return !found;
  }));
  return found;
}

Result<> write_file(const fs::path& file, std::string_view content) {
  const fs::path draft = draft_beside(file);
  if ((write_then_name(draft, content) || write_named(draft, content)) &&
      ::rename(draft.c_str(), file.c_str()) == 0) {
    return {};
  }
  const int error_number = errno;
  ::unlink(draft.c_str());
  return file_error("write", file, error_number);
}

Result<> rewrite_file(const fs::path& file, std::string_view content) {
  const fs::path real = real_path(file);
  struct stat old{};
  if (::stat(real.c_str(), &old) != 0) {
    return write_file(real, content);
  }
  const fs::path draft = draft_beside(real);
  TRY(write_file(draft, content)); // also checks that the disk has room
  if (old.st_nlink == 1 && ::chown(draft.c_str(), old.st_uid, old.st_gid) == 0 &&
      ::chmod(draft.c_str(), old.st_mode) == 0) {
    return move_file(draft, real);
  }
  ::unlink(draft.c_str());
  Fd fd(::open(real.c_str(), O_WRONLY | O_CLOEXEC));
  if (!fd || !write_all(fd.get(), content) ||
      ::ftruncate(fd.get(), static_cast<off_t>(content.size())) != 0 || !fd.close()) {
    return file_error("write", file, errno);
  }
  return {};
}

bool is_draft(const fs::path& file) {
  return file.filename().string().starts_with(k_draft_prefix);
}

fs::path draft_beside(const fs::path& file) {
  return file.parent_path() / (k_draft_prefix + unique_name() + file.extension().string());
}

void remove_drafts(const fs::path& folder) {
  for (const fs::path& file : list_folder(folder)) {
    if (is_draft(file)) {
      ::unlink(file.c_str());
    }
  }
}

Result<> make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  return check(error, "create the folder", folder);
}

Result<> make_symlink(const fs::path& target, const fs::path& link) {
  std::error_code error;
  fs::create_symlink(target, link, error);
  return check(error, "create the link", link);
}

Result<> copy_one_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::copy_file(from, to, fs::copy_options::overwrite_existing, error)) {
    fs::permissions(to, fs::perms::owner_write, fs::perm_options::add, error);
  }
  return check(error, fmt::format("copy {} to", display_path(from)), to);
}

Result<> move_file(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error == std::errc::cross_device_link) {
    const fs::path draft = draft_beside(to);
    Result<> copied = copy_one_file(from, draft);
    copied = copied ? move_file(draft, to) : copied;
    remove_tree(copied ? from : draft);
    return copied;
  }
  return check(error, fmt::format("move {} to", display_path(from)), to);
}

std::optional<std::string> get_env(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

std::optional<fs::path> find_on_path(std::string_view program) {
  const std::string folders = get_env("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split_words(folders, ":")) {
    const fs::path candidate = fs::path(folder) / program;
    if (is_file(candidate) && ::access(candidate.c_str(), X_OK) == 0) {
      return absolute_path(candidate);
    }
  }
  return std::nullopt;
}

Result<TempFolder> TempFolder::create(const fs::path& parent, const std::string& suffix) {
  fs::path path = parent / (unique_name() + suffix);
  TRY(make_folder(path));
  return TempFolder(std::move(path));
}

TempFolder::~TempFolder() {
  if (!m_path.empty()) {
    remove_tree(m_path);
  }
}

} // namespace paceline
