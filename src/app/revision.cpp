#include "app/revision.hpp"

#include "base/process/process.hpp"
#include "iree/git.hpp"
#include "iree/releases.hpp"

#include <ctime>

namespace paceline {
namespace {

std::string ask_git(const fs::path& folder, const Strings& arguments) {
  return git(folder, arguments, 10s).value_or(""); // a model need not be in a repository
}

std::optional<Revision> commit_named(const std::string& name, const fs::path& folder) {
  const std::string line = folder.empty()
                             ? ""
                             : ask_git(folder, {"log", "-1", "--no-show-signature", "--format=%H %ct",
                                                "--end-of-options", name, "--"});
  const auto parts = split_once(line, " ");
  if (!parts) {
    return std::nullopt;
  }
  return Revision{std::string(parts->first), parse_number<std::int64_t>(parts->second).value_or(0),
                  ask_git(folder, {"branch", "--show-current"})};
}

} // namespace

Revision find_revision(const std::string& label, const fs::path& folder, const std::string& iree_version) {
  if (auto commit = is_release(label) ? std::nullopt : commit_named(label.empty() ? "HEAD" : label, folder)) {
    commit->id = label.empty() ? commit->id : label;
    return *commit;
  }
  const std::string& id = label.empty() ? iree_version : label;
  return {.id = id, .order = is_release(id) ? release_order(id) : std::time(nullptr)};
}

} // namespace paceline
