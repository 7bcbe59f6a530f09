#include "app/tarball.hpp"

#include "diagnose/diagnose.hpp"

namespace paceline {

Result<> pack_folder(const fs::path& folder, const fs::path& tarball) {
  TRY(make_folder(absolute_path(tarball).parent_path()));
  const fs::path draft = draft_beside(absolute_path(tarball));
  const Command tar{.argv = {"tar", "--create", "--auto-compress", "--force-local", "--file", draft.string(),
                             is_folder(folder) ? folder.filename().string() : "--files-from=/dev/null"},
                    .folder = folder.parent_path(),
                    .limits = {30min}};
  if (const auto packed = run_checked(tar, "tar", ErrorKind::unavailable); !packed) {
    remove_tree(draft);
    return Failed(packed.error());
  }
  return move_file(draft, tarball);
}

} // namespace paceline
