#pragma once

// The Python that runs a frontend's scripts: a venv in the cache, or an environment that the user names.

#include "base/embedded.hpp"
#include "stages/frontends/frontend.hpp"

namespace paceline {

std::span<const EmbeddedFile> frontend_scripts();
// The folder in the store that holds them.
Result<fs::path> scripts_folder(Store& store);

struct Interpreter {
  std::string program;
  fs::path scripts;
  Environment env;
  std::string identity; // a hash of all that can change what a script makes
  Strings versions;     // of the packages that were asked for, as NAME==VERSION

  Command command_for(std::string_view script, const fs::path& source, const Strings& arguments) const;
};

// `own` is the interpreter or venv that the user named, and may be empty.
Result<Interpreter> find_interpreter(const Packages& packages, const std::string& own, Env& env);
// An interpreter that can also load the parts of IREE's wheels that the import needs.
Result<Interpreter> find_importing_interpreter(const Frontend& frontend, const ImportPlan& plan,
                                               const std::string& own, const Toolchain& toolchain, Env& env);

// Fails with a diagnosis, in which the script is called `title`.
Result<> run_script(const Command& command, std::string_view title);
std::string shell_command_of(const Command& command);

} // namespace paceline
