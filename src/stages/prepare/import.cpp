#include "stages/prepare/import.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/compiler_tools.hpp"
#include "iree/releases.hpp"
#include "stages/shared/python.hpp"

namespace paceline {
namespace {

Result<std::vector<fs::path>> files_of(const fs::path& onnx_file) {
  std::vector files{onnx_file};
  for (const std::string& name : TRY(external_data_of(onnx_file))) {
    files.push_back(onnx_file.parent_path() / name);
  }
  return files;
}

Result<std::string> digest_of(Store& store, const std::vector<fs::path>& files) {
  Hasher hasher;
  for (const fs::path& file : files) {
    hasher.field(TRY(store.digest(file)));
  }
  return hasher.finish();
}

// The importer is a Python module of the compiler's wheel.
Result<Compiler> importing_compiler(Env& env, const CaseRun& trial) {
  if (trial.toolchain.compiler && !trial.toolchain.compiler->python_packages.empty()) {
    return *trial.toolchain.compiler;
  }
  env.progress.note(
    fmt::format("this compiler is not a wheel, so ONNX is imported by that of release {}", k_tested_release));
  return find_compiler(k_tested_release, env.cache, env.progress);
}

// The wheel's extension modules load only in the Python that they are named after.
std::string interpreter_for(const Compiler& compiler) {
  for (const fs::path& file : list_folder(compiler.program.parent_path())) {
    const std::string name = file.filename().string();
    if (const auto tag = split_once(name, ".cpython-3")) {
      const std::string python = fmt::format("python3.{}", tag->second.substr(0, tag->second.find('-')));
      const fs::path in_venv = absolute_path("../../../bin/" + python, compiler.python_packages);
      return is_file(in_venv) ? in_venv.string() : python;
    }
  }
  return "python3";
}

// The importer writes parameter files through the runtime's wheel, which the cache keeps apart.
Result<std::string> python_path_for(Env& env, const Compiler& compiler, const Strings& arguments) {
  std::string path = compiler.python_packages.string();
  if (has(arguments, "--externalize-params") && !is_folder(compiler.python_packages / "iree/runtime")) {
    path +=
      ":" + TRY(install_release(Package::runtime, compiler.version.number, env.cache, env.progress)).string();
  }
  return path;
}

} // namespace

Result<std::string> onnx_digest(Store& store, const fs::path& onnx_file) {
  return digest_of(store, TRY(files_of(onnx_file)));
}

Result<> import_onnx(Env& env, CaseRun& trial) {
  Model& model = trial.spec.model;
  if (!is_onnx(model)) {
    return {};
  }
  trial.stage = Stage::import;
  const Compiler compiler = TRY(importing_compiler(env, trial));
  const std::vector<fs::path> files = TRY(files_of(model.source));
  std::uint64_t bytes = 0;
  for (const fs::path& file : files) {
    bytes += size_of(file);
  }
  const Strings& flags = trial.spec.flags.import;
  Strings arguments{"-m", "iree.compiler.tools.import_onnx"};
  append(arguments, import_arguments(model.source, bytes, flags));
  const std::string python_path = TRY(python_path_for(env, compiler, arguments));
  const auto shell_command = [&](const std::string& python) {
    return fmt::format("{} {}", shell_line({"env", "PYTHONPATH=" + python_path, python}),
                       shell_line(arguments));
  };

  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const std::string python =
      (TRY(python_with(env, {"onnx", "sympy"}, interpreter_for(compiler))) / "python").string();
    Command command{.argv = {python},
                    .folder = draft,
                    .env = {{"PYTHONPATH", python_path}, {"PYTHONDONTWRITEBYTECODE", "1"}},
                    .limits = env.settings.compile_limits()};
    append(command.argv, arguments);
    const SharedLease lease = TRY(Machine::this_host().share(env.progress));
    const ProcessResult process = TRY(run_process(command));
    if (!process.succeeded()) {
      return trial.failed_process(shell_command(python), process,
                                  diagnose(process, ToolFamily::importer, "iree-import-onnx"));
    }
    return Json(python);
  };
  const std::string key = Hasher()
                            .field("import 1")
                            .field(compiler.identity)
                            .field(TRY(digest_of(env.cache, files)))
                            .fields(flags)
                            .finish();
  const Entry entry = TRY(env.artifacts.find_or_make(Section::imports, key, make));
  trial.log_command(fmt::format("(mkdir -p {0} && cd {0} && {1})",
                                shell_quote(safe_file_name(model.name) + "-import"),
                                shell_command(entry.facts.text())));

  trial.onnx_file = std::exchange(model.source, (entry.folder / k_imported_name).string());
  if (const fs::path weights = entry.folder / k_imported_parameters_name; is_file(weights)) {
    model.parameters.push_back({FlagList(flags).value("params-scope").value_or("model"), weights.string()});
  }
  return {};
}

} // namespace paceline
