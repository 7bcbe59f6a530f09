#include "stages/shared/python.hpp"

#include "base/hash.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/releases.hpp"

namespace paceline {
namespace {

constexpr Duration k_install_timeout = 2h;

// A venv's scripts name their interpreter by its path, which changes when the entry moves into place.
Result<> relocate_scripts(const fs::path& draft, const fs::path& home) {
  for (const fs::path& script : list_folder(draft / "bin")) {
    if (read_start(script, 2).value_or("") == "#!") {
      TRY(write_file(script, replace_all(TRY(read_file(script)), draft.string(), home.string())));
      std::error_code ignored;
      fs::permissions(script, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                      fs::perm_options::add, ignored);
    }
  }
  return {};
}

PythonVenv venv_at(const fs::path& folder) {
  PythonVenv venv{folder / "bin"};
  for (const fs::path& python : list_folder(folder / "lib")) {
    venv.site_packages = python / "site-packages";
    for (const fs::path& entry : list_folder(venv.site_packages)) {
      if (entry.extension() == ".dist-info") {
        venv.installed.push_back(entry.stem().string());
      }
    }
  }
  return venv;
}

} // namespace

Result<PythonVenv> python_with(Env& env, const Strings& packages, const std::string& interpreter,
                               std::string_view size) {
  const std::string key = Hasher().field("venv 1").field(interpreter).fields(packages).finish();
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    env.progress.note(fmt::format("installing the Python packages {} into the cache{}", join(packages, ", "),
                                  size.empty() ? "" : fmt::format(", which takes about {}", size)));
    TRY(at("cannot make a venv, for which Debian needs python3-venv",
           run_checked({.argv = {interpreter, "-m", "venv", draft.string()}, .limits = {k_install_timeout}},
                       interpreter, ErrorKind::unavailable)));
    Command pip{.argv = {(draft / "bin/python").string(), "-m", "pip", "install", "--quiet", "--no-input",
                         "--disable-pip-version-check"},
                .env = pip_environment(env.settings.find_links),
                .limits = {k_install_timeout}};
    pip.env["PYTHONPATH"] = ""; // or what is there would count as installed
    append(pip.argv, packages);
    TRY(at("cannot install " + join(packages, ", "), run_checked(pip, "pip", ErrorKind::unavailable)));
    TRY(relocate_scripts(draft, env.cache.folder_of(Section::python, key)));
    return Json();
  };
  const fs::path folder = TRY(env.cache.find_or_make(Section::python, key, make)).folder;
  // The venv's `python` is a symlink. If its target has been removed, the venv is made again.
  return venv_at(is_file(folder / "bin/python") ? folder
                                                : TRY(env.cache.make(Section::python, key, make)).folder);
}

} // namespace paceline
