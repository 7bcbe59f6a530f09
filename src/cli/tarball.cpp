#include "cli/tarball.hpp"

#include "diagnose/diagnose.hpp"

namespace paceline {

Result<> pack_folder(const fs::path& folder, const fs::path& tarball) {
  TRY(make_folder(absolute_path(tarball).parent_path()));
  const Command tar{.argv = {"tar", "--create", "--auto-compress", "--force-local", "--file",
                             absolute_path(tarball).string(),
                             is_folder(folder) ? folder.filename().string() : "--files-from=/dev/null"},
                    .folder = folder.parent_path(),
                    .limits = {30min}};
  TRY(run_checked(tar, "tar", ErrorKind::unavailable));
  return {};
}

} // namespace paceline
