#include "cli/commands/commands.hpp"
#include "cli/options/toolchain_options.hpp"
#include "iree/releases.hpp"

namespace paceline {
namespace {

Result<ExitCode> list_toolchains(Store& cache, Console& console) {
  Table table{{{"toolchain"}, {"has"}, {""}}};
  const std::string by_default = default_toolchain_spec();
  const auto default_mark = [&](const std::string& spec) {
    return Span{spec == by_default ? "(the default)" : "", Tone::muted};
  };
  for (const InstalledRelease& release : installed_releases(cache)) {
    Strings packages(release.packages.size());
    std::ranges::transform(release.packages, packages.begin(), name_of<Package>);
    table.rows.push_back({{release.version}, {join(packages, ", ")}, default_mark(release.version)});
  }
  if (by_default == k_tools_on_path) {
    Strings tools;
    for (const char* tool : {"iree-compile", "iree-run-module"}) {
      if (const auto path = find_on_path(tool)) {
        tools.push_back(path->string());
      }
    }
    table.rows.push_back({{k_tools_on_path}, {join(tools, ", ")}, default_mark(k_tools_on_path)});
  }
  const std::string none =
    fmt::format("No toolchain is installed. {} will be, on first use.", k_tested_release);
  TRY(console.print(table.rows.empty() ? Document{line_of(none)} : Document{table}));
  return ExitCode::ok;
}

Result<ExitCode> install_toolchains(const Strings& versions, bool runtime_only, Store& cache,
                                    Console& console) {
  for (const std::string& version : versions) {
    if (!is_release(version)) {
      return bad_input("'{}' is not a release number, such as {}{}", version, k_tested_release,
                       suggest_release(version));
    }
    for (const Package package :
         runtime_only ? std::vector{Package::runtime} : std::vector{Package::compiler, Package::runtime}) {
      const fs::path folder = TRY(install_release(package, version, cache, console));
      TRY(console.print(fmt::format("{} {} is in {}\n", package_name(package), version, folder.string())));
    }
  }
  return ExitCode::ok;
}

} // namespace

Subcommand toolchain_command() {
  struct Arguments {
    std::string cache_dir;
    Strings versions;
    bool runtime_only = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Subcommand list{
    .name = "list",
    .summary = "List the releases in the cache, and the tools on PATH",
    .examples = {"paceline toolchain list"},
    .groups = {{"Options", {cache_option(arguments->cache_dir)}}},
    .run = [arguments](Console& console) -> Result<ExitCode> {
      return list_toolchains(*TRY(open_cache(arguments->cache_dir, console)), console);
    },
  };
  const Subcommand install{
    .name = "install",
    .summary = "Install releases into the cache ahead of their use",
    .examples = {"paceline toolchain install 3.11.0 3.14.0"},
    .groups = {{"Options",
                {
                  {"release", "RELEASE", fmt::format("Release numbers (default: {})", k_tested_release),
                   add_text(arguments->versions), Repeat::many},
                  {"--runtime-only", "", "Leave out the compiler", set_true(arguments->runtime_only)},
                  cache_option(arguments->cache_dir),
                }}},
    .run = [arguments](Console& console) -> Result<ExitCode> {
      const auto cache = TRY(open_cache(arguments->cache_dir, console));
      return install_toolchains(arguments->versions.empty() ? Strings{k_tested_release} : arguments->versions,
                                arguments->runtime_only, *cache, console);
    },
  };
  return {.name = "toolchain",
          .summary = "List or install IREE releases",
          .examples = install.examples,
          .children = {list, install}};
}

} // namespace paceline
