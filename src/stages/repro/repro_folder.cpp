#include "stages/repro/repro_folder.hpp"

#include "base/process/host.hpp"
#include "device/local.hpp"
#include "iree/releases.hpp"

namespace paceline {
namespace {

std::string_view file_stem_for(FileRole role) {
  switch (role) {
  case FileRole::module:
    return "module";
  case FileRole::parameters:
    return "parameters";
  case FileRole::input:
    return "input";
  case FileRole::expected:
    return "expected";
  case FileRole::flag:
    break;
  }
  return "file";
}

} // namespace

Result<std::string> ReproFolder::take(const fs::path& file, const std::string& stem) {
  constexpr std::uint64_t k_largest_copy = 1'000'000'000;
  if (size_of(file) > k_largest_copy) {
    return file.string();
  }
  std::string name = stem + file.extension().string();
  TRY(copy_one_file(file, TRY(m_out.claim(fmt::format("{}/{}", m_name, name)))));
  return name;
}

PlaceFile ReproFolder::taking(const fs::path& own_module) {
  return [this, own_module](const FileUse& use) -> Result<std::string> {
    if (use.file == own_module) {
      return own_module.string();
    }
    // The flags of several commands may name the same file, so each such file keeps one number.
    const std::size_t index = use.role == FileRole::flag
                                ? m_flag_files.try_emplace(use.file, m_flag_files.size()).first->second
                                : use.index;
    return take(use.file, fmt::format("{}{}", file_stem_for(use.role), index));
  };
}

Result<> ReproFolder::write_versions(const Toolchain& tools) {
  const Version compiler = tools.compiler.value_or(Compiler()).version;
  const Version runtime = tools.runtime.value_or(Runtime()).version;
  return m_out.write(m_name + "/versions.txt",
                     fmt::format("compiler: {} {}\nruntime: {} {}\nhost: {}\n", compiler.number,
                                 compiler.commit, runtime.number, runtime.commit, host_label()));
}

Result<> ReproFolder::write_script(std::string_view comment, const Strings& commands,
                                   const std::string& name) {
  const fs::path file = TRY(m_out.claim(fmt::format("{}/{}", m_name, name)));
  TRY(write_file(file, fmt::format("#!/bin/sh\n{}\nset -e\ncd \"$(dirname \"$0\")\"\n{}\n",
                                   commented("#", comment), join(commands, "\n"))));
  std::error_code ignored;
  fs::permissions(file, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add, ignored);
  return {};
}

Strings wheels_of(const Toolchain& tools) {
  Strings wheels;
  for (const auto& [package, version] :
       {std::pair(Package::compiler, tools.compiler ? std::optional(tools.compiler->version) : std::nullopt),
        {Package::runtime, tools.runtime ? std::optional(tools.runtime->version) : std::nullopt}}) {
    if (version && !is_release(version->number)) {
      return {};
    }
    if (version) {
      wheels.push_back(fmt::format("{}=={}", package_name(package), version->number));
    }
  }
  return wheels;
}

std::string hint_at_missing_tools(const Toolchain& tools) {
  const Strings wheels = wheels_of(tools);
  return fmt::format(R"(trap '[ $? != 127 ] || echo "This needs the IREE tools on PATH{}" >&2' EXIT)",
                     wheels.empty() ? "; see versions.txt" : ": pip install " + join(wheels, " "));
}

// The device's PATH is dropped, since the script's user chooses the tools through PATH.
std::string launched_on(const DeviceSpec& device, std::string_view program, const Strings& arguments) {
  Environment variables = device.transport.env;
  variables.erase("PATH");
  const std::string launcher = local_shell_command({.env = variables, .cores = device.transport.cores}, {});
  return fmt::format("{}{}{} {}", launcher, launcher.empty() ? "" : " ", program, shell_line(arguments));
}

} // namespace paceline
