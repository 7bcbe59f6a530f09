#include "stages/prepare/generate.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "stages/prepare/download.hpp"
#include "stages/shared/python.hpp"

namespace paceline {
namespace {

Result<std::string> cache_key(Store& store, const Generator& generator, const fs::path& output) {
  std::vector<fs::path> files;
  for (const fs::path path : generator.depends) {
    if (!is_file(path) && !is_folder(path)) {
      return bad_input("the generator depends on {}, which does not exist", display_path(path));
    }
    append(files, files_at(path));
  }
  // Forgetting to list the script itself would be too easy a way to get a stale model.
  for (const std::string& word : generator.command) {
    if (is_file(generator.folder / word)) {
      files.push_back(generator.folder / word);
    }
  }
  Hasher key;
  key.field("generated 1")
    .field(generator.folder.string())
    .fields(generator.command)
    .fields(generator.packages)
    .field(output.string());
  for (const fs::path& file : files) {
    key.field(file.string()).field(TRY(store.digest(file)));
  }
  return key.finish();
}

} // namespace

Strings generator_command(const Generator& generator, const fs::path& folder, const fs::path& output) {
  Strings argv = generator.command;
  for (std::string& word : argv) {
    word = replace_all(replace_all(word, k_generated_folder, folder.string()), "{out}",
                       (folder / output).string());
  }
  return argv;
}

Result<fs::path> generate(const Generator& generator, const Model& model, Env& env) {
  const fs::path output = file_name_of(model.source);
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    // Bytecode files among the sources would change what the generator depends on.
    Command command{.argv = generator_command(generator, draft, output),
                    .folder = generator.folder,
                    .env = {{"PYTHONDONTWRITEBYTECODE", "1"}},
                    .limits = env.settings.compile_limits()};
    if (!generator.packages.empty()) {
      command.env["PATH"] = fmt::format("{}:{}", TRY(python_with(env, generator.packages)).string(),
                                        get_env("PATH").value_or(""));
    }
    env.progress.note(fmt::format("generating {} with: {}", model.name, shell_line(generator.command)));
    const SharedLease lease = TRY(Machine::this_host().share(env.progress));
    const ProcessResult process = TRY(run_process(command));
    if (!process.succeeded()) {
      return with_output(diagnose(process, ToolFamily::other, "the generator"), shell_line(command.argv),
                         process);
    }
    if (!is_file(draft / output)) {
      const std::string message = fmt::format(
        "the generator succeeded but wrote no {}; it must write the file {{out}}", output.string());
      return with_output({ErrorKind::error, message}, shell_line(command.argv), process);
    }
    TRY(check_sha256(env.cache, draft / output, output.string(), model.sha256));
    return Json();
  };
  return TRY(
           env.artifacts.find_or_make(Section::generated, TRY(cache_key(env.cache, generator, output)), make))
    .folder;
}

} // namespace paceline
