#include "stages/prepare/import.hpp"

#include "base/hash.hpp"
#include "device/local.hpp"
#include "stages/frontends/frontend.hpp"
#include "stages/shared/python.hpp"

namespace paceline {
namespace {

Strings importer_argv(const std::string& python, const Importer& importer, const ImportPlan& plan) {
  Strings argv{python};
  append(argv, importer.program);
  append(argv, plan.arguments);
  return argv;
}

std::string importer_line(const std::string& python, const Importer& importer, const ImportPlan& plan) {
  return local_shell_command({}, {.argv = importer_argv(python, importer, plan), .env = importer.env});
}

Result<> run_importer(const Frontend& frontend, const std::string& python, const Importer& importer,
                      const ImportPlan& plan, const fs::path& folder, Env& env) {
  Command command{.argv = importer_argv(python, importer, plan),
                  .folder = folder,
                  .env = importer.env,
                  .limits = env.settings.compile_limits()};
  command.env["PYTHONDONTWRITEBYTECODE"] = "1";
  const SharedLease host = TRY(Machine::this_host().share(env.locks));
  if (const ProcessResult process = TRY(run_process(command)); !process.succeeded()) {
    return with_output(diagnose(process, frontend.markers, frontend.stock_tool),
                       importer_line(python, importer, plan), process);
  }
  return {};
}

} // namespace

Result<ImportedSource> import_source(const fs::path& source, const Case& spec, const Toolchain& toolchain,
                                     Env& env, CaseLog& log) {
  const Frontend* const frontend = frontend_for(source.string());
  if (frontend == nullptr) {
    return ImportedSource{source};
  }
  const std::vector<fs::path> files = TRY(files_of_source(*frontend, source));
  std::uint64_t bytes = 0;
  for (const fs::path& file : files) {
    bytes += size_of(file);
  }
  const ImportPlan plan = frontend->plan_import(source, bytes, spec.flags.import);
  const Importer importer = TRY(frontend->find_importer(plan, toolchain, env));
  if (importer.identity.empty()) {
    return fail(ErrorKind::unavailable, "the version of {} is not known, so its results cannot be cached",
                frontend->stock_tool);
  }
  const std::string digest = TRY(digest_of_files(env.cache, files));
  const PythonVenv venv = TRY(python_with(env, importer.packages, importer.interpreter));
  const std::string python = (venv.bin / "python").string();
  const std::string key = Hasher()
                            .field("import 2")
                            .field(importer.identity)
                            .fields(venv.installed)
                            .field(digest)
                            .fields(spec.flags.import)
                            .finish();
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    TRY(run_importer(*frontend, python, importer, plan, draft, env));
    return Json();
  };
  const Entry entry = TRY(env.artifacts.find_or_make(Section::imports, key, make));
  log.note_command(fmt::format("(mkdir -p {0} && cd {0} && {1})",
                               shell_quote(safe_file_name(spec.model.name) + "-import"),
                               importer_line(python, importer, plan)));

  ImportedSource imported{entry.folder / k_source_name};
  if (const fs::path weights = entry.folder / plan.weights.location; is_file(weights)) {
    imported.weights = {plan.weights.scope, weights.string()};
  }
  return imported;
}

} // namespace paceline
