#include "stages/frontends/interpreter.hpp"

#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "device/local.hpp"
#include "iree/releases.hpp"
#include "stages/shared/python.hpp"

namespace paceline {
namespace {

std::string digest_of_scripts() {
  Hasher hasher;
  for (const EmbeddedFile& script : frontend_scripts()) {
    hasher.field(script.name).field(script.content);
  }
  return hasher.finish();
}

Strings requirements_of(const Packages& packages) {
  const auto words = split_words(packages.requirements);
  return {words.begin(), words.end()};
}

// The package names with underscores, as in imports and in .dist-info folders.
Strings module_names_of(const Packages& packages) {
  Strings names = requirements_of(packages);
  for (std::string& name : names) {
    name = replace_all(name.substr(0, name.find('=')), "-", "_");
  }
  return names;
}

// `installed` has NAME-VERSION for each package, and whatever else tells one environment from another.
Result<Interpreter> interpreter_of(const fs::path& program, const Packages& packages,
                                   const Strings& installed, Env& env) {
  Interpreter interpreter{.program = program.string(),
                          .scripts = TRY(scripts_folder(env.artifacts)),
                          .identity = Hasher().field(digest_of_scripts()).fields(installed).finish()};
  const Strings wanted = module_names_of(packages);
  for (const std::string& entry : installed) {
    if (const auto parts = split_once(entry, "-"); parts && has(wanted, to_lower(parts->first))) {
      interpreter.versions.push_back(fmt::format("{}=={}", parts->first, parts->second));
    }
  }
  return interpreter;
}

Result<Interpreter> cached_interpreter(const Packages& packages, const std::string& python, Env& env) {
  Result<PythonVenv> venv = python_with(env, requirements_of(packages), python, packages.size);
  if (!venv) {
    if (venv.error().kind == ErrorKind::unavailable) {
      venv.error().message += "\ncheck that pip reaches its index and has these for your python3, or name an "
                              "environment of your own with --python";
    }
    return Failed(venv.error());
  }
  Interpreter interpreter = TRY(interpreter_of(venv->bin / "python", packages, venv->installed, env));
  interpreter.env["PYTHONPATH"] = ""; // so that nothing shadows the venv's packages
  return interpreter;
}

Result<fs::path> program_of(const std::string& own) {
  const fs::path path = contains(own, "/") ? fs::path(own) : find_on_path(own).value_or("");
  fs::path program = is_folder(path) ? path / "bin/python" : path;
  if (!is_file(program)) {
    return bad_input("there is no Python at {}; name an interpreter, or the folder of a venv",
                     display_path(own));
  }
  return program;
}

Result<Interpreter> own_interpreter(const Packages& packages, const std::string& own, Env& env) {
  const fs::path program = TRY(program_of(own));
  Command list{
    .argv = {program.string(), "-B", (TRY(scripts_folder(env.artifacts)) / "list_packages.py").string()},
    .limits = env.settings.compile_limits()};
  append(list.argv, module_names_of(packages));
  const std::string listed = TRY(run_checked(list, display_path(program), ErrorKind::bad_input)).out;
  const auto lines = split_lines(listed);
  return interpreter_of(program, packages, {lines.begin(), lines.end()}, env);
}

// The importers are Python modules of the compiler's wheel.
Result<Compiler> importing_compiler(const Toolchain& toolchain, Env& env) {
  if (toolchain.compiler && !toolchain.compiler->python_packages.empty()) {
    return *toolchain.compiler;
  }
  env.progress.note(
    fmt::format("this compiler is not a wheel, so the importer is that of release {}", k_tested_release));
  return find_compiler(k_tested_release, env.cache, env.progress, env.settings.find_links);
}

// The minor version of Python, such as 11, if the wheel's extension modules load only in that version.
std::optional<int> python_of_wheel(const Compiler& compiler) {
  for (const fs::path& file : list_folder(compiler.program.parent_path())) {
    const std::string name = file.filename().string();
    if (const auto tag = split_once(name, ".cpython-3")) {
      return parse_number<int>(tag->second.substr(0, tag->second.find('-')));
    }
  }
  return std::nullopt;
}

int minor_version_of(const std::string& python) {
  const ProcessResult asked =
    run_process({.argv = {python, "-S", "-c", "import sys; print(sys.version_info.minor)"}})
      .value_or(ProcessResult());
  return parse_number<int>(trim(asked.out)).value_or(0);
}

bool can_load(const std::string& python, const Compiler& compiler) {
  constexpr int k_first_with_stable_abi = 12; // from which one wheel serves all
  const int minor = minor_version_of(python);
  const auto only = python_of_wheel(compiler);
  return only ? minor == *only : minor >= k_first_with_stable_abi;
}

// Prefers python3 if it can load the wheel, so that the import and the reference share a venv.
std::string python_for(const Compiler& compiler) {
  const auto minor = python_of_wheel(compiler);
  if (!minor || can_load("python3", compiler)) {
    return "python3";
  }
  const std::string python = fmt::format("python3.{}", *minor);
  const fs::path in_venv = absolute_path("../../../bin/" + python, compiler.python_packages);
  if (is_file(in_venv)) {
    return in_venv.string();
  }
  return find_on_path(python) ? python : "python3";
}

// The folders that hold `iree`. The cache keeps the runtime's wheel apart from the compiler's.
Result<Strings> wheel_folders(const Compiler& compiler, bool needs_runtime, Env& env) {
  Strings folders{compiler.python_packages.string()};
  if (needs_runtime && !is_folder(compiler.python_packages / "iree/runtime")) {
    folders.push_back(TRY(install_release(Package::runtime, compiler.version.number, env.cache, env.progress,
                                          {env.settings.find_links}))
                        .string());
  }
  return folders;
}

// The compiler's own release if it has a wheel for this Python, else the next later release that has one,
// else the latest. The answer is cached, so that later imports need no package index.
Result<std::string> release_for(const std::string& python, const Compiler& compiler, Env& env) {
  const std::string& own = compiler.version.number;
  const EntryMaker choose = [&](const fs::path& /*folder*/) -> Result<Json> {
    const Strings offered = releases_for_python(python, env.settings.find_links);
    if (offered.empty()) {
      return fail(ErrorKind::unavailable, "pip offers no importer for this Python");
    }
    const auto later = std::ranges::lower_bound(offered, release_order(own), {}, release_order);
    return Json(later != offered.end() ? *later : offered.back());
  };
  const std::string key = Hasher()
                            .fields({"importer", own, std::to_string(minor_version_of(python))})
                            .fields(env.settings.find_links)
                            .finish();
  const Result<Entry> chosen = env.cache.find_or_make(Section::notes, key, choose);
  TRY(check_interrupt());
  return chosen ? chosen->facts.text() : own;
}

// For a Python that the toolchain's wheels were not made for.
Result<Strings> wheel_folders_for(const std::string& python, const Compiler& compiler, bool needs_runtime,
                                  Env& env) {
  const std::string release = TRY(release_for(python, compiler, env));
  if (release != compiler.version.number) {
    env.progress.note(fmt::format("release {} has no wheel for this Python, so the importer is that of {}",
                                  compiler.version.number, release));
  }
  Strings wheels{fmt::format("{}=={}", package_name(Package::compiler), release)};
  if (needs_runtime) {
    wheels.push_back(fmt::format("{}=={}", package_name(Package::runtime), release));
  }
  return Strings{TRY(python_with(env, wheels, python, "500 MB")).site_packages.string()};
}

// The importers are Python files that people patch in place, so their content is part of the cache key.
Result<std::string> digest_of_importers(const fs::path& folder, Store& store) {
  std::vector<fs::path> scripts = files_below(folder / "iree/compiler/tools/import_onnx");
  append(scripts, files_below(folder / "iree/compiler/extras"));
  std::erase_if(scripts, [](const fs::path& file) { return file.extension() != ".py"; });
  return digest_of_files(store, scripts);
}

} // namespace

Result<fs::path> scripts_folder(Store& store) {
  const EntryMaker make = [](const fs::path& draft) -> Result<Json> {
    for (const EmbeddedFile& script : frontend_scripts()) {
      TRY(write_file(draft / script.name, script.content));
    }
    return Json();
  };
  return TRY(store.find_or_make(Section::generated, digest_of_scripts(), make)).folder;
}

Command Interpreter::command_for(std::string_view script, const fs::path& source,
                                 const Strings& arguments) const {
  Command command{.argv = {program, "-B", (scripts / script).string(), source.string()}, .env = env};
  append(command.argv, arguments);
  return command;
}

Result<Interpreter> find_interpreter(const Packages& packages, const std::string& own, Env& env) {
  return own.empty() ? cached_interpreter(packages, "python3", env) : own_interpreter(packages, own, env);
}

Result<Interpreter> find_importing_interpreter(const Frontend& frontend, const ImportPlan& plan,
                                               const std::string& own, const Toolchain& toolchain, Env& env) {
  if (frontend.wheels == WheelUse::none) {
    return find_interpreter(frontend.packages, own, env);
  }
  const Compiler compiler = TRY(importing_compiler(toolchain, env));
  Interpreter interpreter = TRY(own.empty() ? cached_interpreter(frontend.packages, python_for(compiler), env)
                                            : own_interpreter(frontend.packages, own, env));
  const bool needs_runtime =
    plan.moves_weights && frontend.wheels == WheelUse::compiler_and_runtime_for_weights;
  const Strings folders = TRY(can_load(interpreter.program, compiler)
                                ? wheel_folders(compiler, needs_runtime, env)
                                : wheel_folders_for(interpreter.program, compiler, needs_runtime, env));
  interpreter.env["PACELINE_IREE_PACKAGES"] = join(folders, ":");
  interpreter.identity = Hasher()
                           .field(interpreter.identity)
                           .field(compiler.identity)
                           .field(TRY(digest_of_importers(folders.front(), env.cache)))
                           .finish();
  return interpreter;
}

Result<> run_script(const Command& command, std::string_view title) {
  if (const ProcessResult process = TRY(run_process(command)); !process.succeeded()) {
    return with_output(diagnose(process, script_markers(), title), shell_command_of(command), process);
  }
  return {};
}

std::string shell_command_of(const Command& command) {
  return local_shell_command({}, {.argv = command.argv, .env = command.env});
}

} // namespace paceline
