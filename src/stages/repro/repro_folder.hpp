#pragma once

// What all folders that run without paceline are made with.

#include "iree/invocation.hpp"
#include "iree/toolchain.hpp"
#include "plan/case.hpp"
#include "stages/shared/output_folder.hpp"

namespace paceline {

class ReproFolder {
public:
  // `name` is below the output folder.
  ReproFolder(OutputFolder& out, std::string name) : m_out(out), m_name(std::move(name)) {}

  // Returns what a script must call the file. One that is too large to pass around stays where it is.
  Result<std::string> take(const fs::path& file, const std::string& stem);
  // Takes all that a command reads, except the module that the script has compiled.
  PlaceFile taking(const fs::path& own_module = {});

  Result<> write_versions(const Toolchain& tools);
  Result<> write_script(std::string_view comment, const Strings& commands,
                        const std::string& name = "repro.sh");

private:
  OutputFolder& m_out;
  std::string m_name;
  std::map<fs::path, std::size_t> m_flag_files; // their numbers
};

// For pip. Empty unless the tools are releases.
Strings wheels_of(const Toolchain& tools);
// A sentence on where a script's tools come from.
std::string note_on_tools(const Toolchain& tools);

// With the device's variables and cores, but not behind its wrapper, which may not see the folder.
std::string launched_on(const DeviceSpec& device, std::string_view program, const Strings& arguments);

} // namespace paceline
