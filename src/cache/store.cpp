#include "cache/store.hpp"

#include "base/enum.hpp"
#include "base/file_lock.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/suspension.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace paceline {
namespace {

constexpr std::uint64_t k_smallest_remembered_file = std::uint64_t{256} * 1024;

// Entries of these sections are modified after creation, so they are never taken from the read-only store.
bool is_personal(Section section) {
  return section == Section::clones || section == Section::notes;
}

// Installed packages have too many files to hash on every use, so only the sizes of their programs and
// libraries are checked. Cache keys still hash the files that a result depends on.
bool is_package(Section section) {
  return section == Section::toolchains || section == Section::python;
}

bool is_worth_checking(const fs::path& file) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  const bool is_program = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
  return fs::is_regular_file(status) && (is_program || size_of(file) >= k_smallest_remembered_file);
}

// The checksum of a stored text, kept with it, shows a torn or altered write.
std::string checksum(std::string_view key, std::string_view text) {
  return Hasher().field(key).field(text).finish();
}

bool is_hex(std::string_view text, std::size_t length) {
  return text.size() == length && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string manifest_checksum(std::string_view key, const Json& files, const Json& facts) {
  return checksum(key, files.dump() + facts.dump());
}

} // namespace

bool is_made_by_store(const fs::path& path) {
  const std::string name = path.filename().string();
  const std::string parent = path.parent_path().filename().string();
  if (parse_enum<Section>(parent)) {
    return !is_link(path) && is_folder(path) &&
           (is_hex(name, 32) ||
            read_start(path / k_manifest_name, 20).value_or("").starts_with("{\n  \"checksum\""));
  }
  if (parent == "locks") {
    return parse_enum<Section>(name.substr(0, name.find('-'))) && is_file(path) && size_of(path) == 0;
  }
  if (parent == "digests") {
    return is_draft(path) ||
           (glob_match("*-*-*-*-*", name) && is_hex(read_start(path, 129).value_or(""), 128));
  }
  return is_draft(path) || (parent == "tmp" ? is_scratch_name(name) : is_hex(name, 16));
}

fs::path own_cache_folder() {
  return fs::path(get_env("XDG_CACHE_HOME").value_or(get_env("HOME").value_or(".") + "/.cache")) / "paceline";
}

Store::Store(fs::path root, Fd store_lock, ScratchRoot scratch)
  : m_root(std::move(root)), m_store_lock(std::move(store_lock)), m_scratch(std::move(scratch)) {}

Result<std::unique_ptr<Store>> Store::open(const fs::path& root, const fs::path& read_only_root) {
  const fs::path folder = absolute_path(root);
  for (const fs::path& entry : list_folder(folder)) {
    const std::string name = entry.filename().string();
    if (name != "lost+found" && !is_file(folder / k_store_lock_name)) { // a fresh file system has lost+found
      return bad_input("{} is not a paceline cache, and holds {}; give the cache an empty folder",
                       folder.string(), name);
    }
  }
  TRY(make_folder(folder));
  // If no other process uses the store, the drafts in mounted/ were left by a killed one.
  const bool has_other_users = sweep_scratch(folder / "tmp");
  if (const auto alone = try_lock_file(folder / k_store_lock_name); alone && !has_other_users) {
    remove_drafts(folder / "mounted");
  }
  // This lock only blocks pruning. Pruning fails on a file system without locks, so a refusal is harmless.
  Fd store_lock = TRY(lock_file(folder / k_store_lock_name, LockMode::shared, IfRefused::go_on));
  for (const char* part : k_working_folders) {
    TRY(make_folder(folder / part));
  }
  ScratchRoot scratch = TRY(ScratchRoot::create(folder / "tmp"));
  std::unique_ptr<Store> store(new Store(folder, std::move(store_lock), std::move(scratch)));
  if (!read_only_root.empty()) {
    store->m_read_only_root = read_only_root;
    store->m_read_only_lock =
      TRY(lock_file(read_only_root / k_store_lock_name, LockMode::shared, IfRefused::go_on));
  }
  return store;
}

fs::path Store::folder_of(Section section, std::string_view key) const {
  constexpr std::size_t k_name_length = 32; // 128 bits of a hash, to keep command lines readable
  return m_root / name_of(section) / key.substr(0, k_name_length);
}

Strings Store::keys_in(Section section) const {
  Strings keys;
  for (const fs::path& root : {m_root, m_read_only_root}) {
    for (const fs::path& folder :
         root.empty() ? std::vector<fs::path>() : list_folder(root / name_of(section))) {
      if (std::string key = folder.filename().string(); !has(keys, key)) {
        keys.push_back(std::move(key));
      }
    }
  }
  return keys;
}

Result<TempFolder> Store::scratch() const {
  return TempFolder::create(m_scratch.path());
}

Result<std::string> Store::digest(const fs::path& file) {
  if (size_of(file) < k_smallest_remembered_file) {
    return hash_file(file);
  }
  const FileIdentity identity = TRY(identity_of(file));
  {
    const std::scoped_lock lock(m_digests_mutex);
    if (const auto known = m_digests.find(identity.text); known != m_digests.end()) {
      return known->second;
    }
  }
  const fs::path memo = m_root / "digests" / identity.text;
  const std::string stored = read_file(memo).value_or("");
  std::string digest = stored.substr(0, stored.size() / 2);
  if (stored != digest + checksum(identity.text, digest)) {
    digest = TRY(hash_file(file));
    if (!identity.settled || TRY(identity_of(file)).text != identity.text) {
      return digest;
    }
    ignore_error(write_file(memo, digest + checksum(identity.text, digest)));
  }
  const std::scoped_lock lock(m_digests_mutex);
  return m_digests[identity.text] = digest;
}

std::optional<Entry> Store::find(Section section, std::string_view key) {
  const fs::path folder = folder_of(section, key);
  std::optional<Entry> entry = find_at(folder, key);
  if (entry || m_read_only_root.empty() || is_personal(section)) {
    return entry;
  }
  return find_at(m_read_only_root / folder.lexically_relative(m_root), key);
}

std::optional<Entry> Store::find_at(const fs::path& folder, std::string_view key) {
  const fs::path manifest_file = folder / k_manifest_name;
  const Json manifest = parse_json(read_file(manifest_file).value_or("")).value_or(Json());
  if (manifest["checksum"].text() != manifest_checksum(key, manifest["files"], manifest["facts"])) {
    return std::nullopt;
  }
  for (const Json::Member& file : manifest["files"].members()) {
    const auto* const size = file.value.get_if<std::int64_t>();
    if (size != nullptr ? std::cmp_not_equal(size_of(folder / file.key), *size)
                        : digest(folder / file.key).value_or("") != file.value.text()) {
      return std::nullopt;
    }
  }
  ::utimensat(AT_FDCWD, manifest_file.c_str(), nullptr, 0); // the time of last use, for pruning
  return Entry{folder, manifest["facts"]};
}

Result<Entry> Store::make(Section section, std::string_view key, const EntryMaker& make) {
  return add(section, key, make, IfPresent::replace);
}

Result<Entry> Store::add(Section section, std::string_view key, const EntryMaker& make,
                         IfPresent if_present) {
  const TempFolder work = TRY(scratch());
  const fs::path draft = work / "new";
  TRY(make_folder(draft));
  // The facts make a round trip through JSON text, so that a new entry equals one that is read back later.
  const Json facts = TRY(parse_json(TRY(make(draft)).dump()));

  Json::Object files;
  for (const fs::path& file : section == Section::clones ? std::vector<fs::path>() : files_below(draft)) {
    if (!is_package(section) || is_worth_checking(file)) {
      files.push_back({file.lexically_relative(draft).string(),
                       is_package(section) ? Json(size_of(file)) : Json(TRY(digest(file)))});
    }
  }
  const Json manifest =
    Json::Object{{"checksum", manifest_checksum(key, files, facts)}, {"files", files}, {"facts", facts}};
  TRY(write_file(draft / k_manifest_name, manifest.dump()));

  const fs::path folder = folder_of(section, key);
  TRY(make_folder(folder.parent_path()));
  // Another host may have made the same entry and be running its files. rename() never replaces a non-empty
  // folder, so that entry survives.
  if (if_present == IfPresent::keep) {
    if (move_file(draft, folder)) {
      return Entry{folder, facts, true};
    }
    if (auto entry = find_at(folder, key)) {
      return *entry;
    }
  }
  // Swapping means that a reader of the old entry never finds the name missing.
  if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, folder.c_str(), RENAME_EXCHANGE) != 0) {
    ignore_error(move_file(folder, work / "old"));
    if (auto moved = move_file(draft, folder); !moved && !find_at(folder, key)) {
      return Failed(moved.error());
    }
  }
  return Entry{folder, facts, true};
}

Result<Entry> Store::find_or_make(Section section, std::string_view key, const EntryMaker& make) {
  if (auto entry = find(section, key)) {
    return *entry;
  }
  const fs::path lock_path = m_root / "locks" / fmt::format("{}-{}", name_of(section), key);
  // The lock only avoids duplicate work, so a refused lock or a race on its file is harmless.
  YieldingLock lock(TRY(open_lock_file(lock_path)));
  while (lock.try_take(LockMode::exclusive) == LockAttempt::busy) {
    TRY(sleep_for(5ms));
  }
  const auto made_meanwhile = find(section, key);
  auto entry = made_meanwhile ? Result<Entry>(*made_meanwhile) : add(section, key, make, IfPresent::keep);
  remove_tree(lock_path);
  return entry;
}

} // namespace paceline
