#include "iree/source_build.hpp"

#include "base/file_lock.hpp"
#include "base/hash.hpp"
#include "device/machine.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/git.hpp"

namespace paceline {
namespace {

Result<std::string> commit_named(const fs::path& repository, const std::string& name) {
  return at(fmt::format("{} is no commit of {}", name, display_path(repository)),
            git(repository, {"rev-parse", "--verify", "--end-of-options", name + "^{commit}"}));
}

} // namespace

Result<Strings> commits_between(const fs::path& repository, const std::string& good, const std::string& bad) {
  constexpr std::size_t k_name_length = 12;
  const std::string first = TRY(commit_named(repository, good));
  const std::string last = TRY(commit_named(repository, bad));
  if (first == last || !git(repository, {"merge-base", "--is-ancestor", first, last})) {
    return bad_input("--good {} must be an ancestor of --bad {}", good, bad);
  }
  const std::string listing =
    first + "\n" + TRY(git(repository, {"rev-list", "--first-parent", "--reverse", first + ".." + last}));
  Strings commits;
  for (const std::string_view line : split_lines(listing)) {
    commits.emplace_back(line.substr(0, k_name_length));
  }
  return commits;
}

Result<fs::path> build_commit(const SourceBuild& build, const std::string& commit, Store& cache, Locks& locks,
                              Progress& progress) {
  const std::string hash = TRY(commit_named(build.repository, commit));
  const EntryMaker clone = [&](const fs::path& folder) -> Result<Json> {
    TRY(git(folder, {"clone", "--quiet", "--shared", "--no-checkout", build.repository.string(), "source"}));
    return Json();
  };
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const fs::path source =
      TRY(cache.find_or_make(Section::clones, hash_text(build.repository.string()), clone)).folder / "source";
    const FolderLock lock = TRY(FolderLock::take(source.parent_path(), IfRefused::fail));
    TRY(git(source, {"checkout", "--quiet", "--force", "--detach", hash}));
    progress.note(fmt::format("building {} in {}", commit, source.string()));
    const SharedLease lease = TRY(Machine::this_host().share(locks));
    TRY(run_checked({.argv = {"sh", "-c", replace_all(build.command, "{out}", "\"$PACELINE_OUT\"")},
                     .folder = source,
                     .env = {{"PACELINE_OUT", draft.string()}},
                     .limits = {build.timeout}},
                    "the build", ErrorKind::unavailable));
    if (list_folder(draft).empty()) {
      return bad_input("the build left {{out}} empty; it must install IREE's tools into {{out}}/bin");
    }
    return Json();
  };
  return TRY(cache.find_or_make(Section::toolchains, "commit-" + hash_text(hash + build.command), make))
    .folder;
}

} // namespace paceline
