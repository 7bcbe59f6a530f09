#pragma once

// Shared helpers for writing folders that reproduce a case without paceline.

#include "iree/invocation.hpp"
#include "iree/toolchain.hpp"
#include "plan/case.hpp"
#include "stages/shared/output_folder.hpp"

namespace paceline {

class ReproFolder {
public:
  // `name` is below the output folder.
  ReproFolder(OutputFolder& out, std::string name) : m_out(out), m_name(std::move(name)) {}

  // Copies the file in, and returns the path for a script to use. A very large file is not copied, and keeps
  // its path.
  Result<std::string> take(const fs::path& file, const std::string& stem);
  // Copies in every file that a command reads, except the module that the script itself compiles.
  PlaceFile taking(const fs::path& own_module = {});

  Result<> write_versions(const Toolchain& tools);
  Result<> write_script(std::string_view comment, const Strings& commands,
                        const std::string& name = "repro.sh");

private:
  OutputFolder& m_out;
  std::string m_name;
  std::map<fs::path, std::size_t> m_flag_files; // their numbers
};

// The pip requirements for the tools. Empty unless they are releases.
Strings wheels_of(const Toolchain& tools);
// A script's first command. If a tool turns out to be missing, it says where to get it.
std::string hint_at_missing_tools(const Toolchain& tools);

// A command line with the device's variables and cores, but without its wrapper, which may not see the
// folder.
std::string launched_on(const DeviceSpec& device, std::string_view program, const Strings& arguments);

} // namespace paceline
