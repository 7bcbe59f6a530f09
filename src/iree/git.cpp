#include "iree/git.hpp"

#include "diagnose/diagnose.hpp"

namespace paceline {

Result<std::string> git(const fs::path& folder, const Strings& arguments, Duration timeout) {
  Command command{
    .argv = {"git", "-C", folder.string()}, .limits = {timeout}, .capture_limit = std::size_t{64} << 20U};
  append(command.argv, arguments);
  return std::string(trim(TRY(run_checked(command, "git", ErrorKind::bad_input)).out));
}

} // namespace paceline
