#include "stages/prepare/fetch/generate.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "stages/prepare/fetch/download.hpp"
#include "stages/shared/python.hpp"

namespace paceline {
namespace {

// A file may be all of a word or a part, as in --config=op.txt or in a line for `sh -c`.
std::vector<fs::path> files_named_in(std::string_view word, const fs::path& folder) {
  constexpr std::string_view k_separators = " \t\r\n=,:;@'\"`()[]<>|&";
  std::vector<std::string_view> parts = split_words(word, k_separators);
  // The target of a shell redirection is an output, not an input.
  std::erase_if(parts, [&](std::string_view part) {
    return trim(word.substr(0, static_cast<std::size_t>(part.begin() - word.begin()))).ends_with('>');
  });
  parts.push_back(word);
  parts.push_back(word.substr(word.find('=') + 1)); // these may have blanks in their names
  append(parts, split_words(word, "'\""));

  std::vector<fs::path> files;
  for (const std::string_view part : parts) {
    if (const fs::path file = folder / part; is_file(file) && !has(files, file)) {
      files.push_back(file);
    }
  }
  return files;
}

Result<std::string> cache_key(Store& store, const Generator& generator, const Strings& installed,
                              const fs::path& output) {
  std::vector<fs::path> files;
  for (const fs::path path : generator.depends) {
    if (!is_file(path) && !is_folder(path)) {
      return bad_input("the generator depends on {}, which does not exist", display_path(path));
    }
    append(files, users_files_at(path));
  }
  // Files that the command names are dependencies too, so that a script missing from `depends` cannot leave a
  // stale model.
  for (const std::string& word : generator.command) {
    append(files, files_named_in(word, generator.folder));
  }
  Hasher key;
  key.field("generated 1")
    .field(generator.folder.string())
    .fields(generator.command)
    .fields(generator.packages)
    .fields(installed)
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
  const PythonVenv venv =
    generator.packages.empty() ? PythonVenv() : TRY(python_with(env, generator.packages));
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    // Bytecode files among the sources would change what the generator depends on.
    Command command{.argv = generator_command(generator, draft, output),
                    .folder = generator.folder,
                    .env = {{"PYTHONDONTWRITEBYTECODE", "1"}},
                    .limits = env.settings.compile_limits()};
    if (!generator.packages.empty()) {
      command.env["PATH"] = fmt::format("{}:{}", venv.bin.string(), get_env("PATH").value_or(""));
    }
    env.progress.note(fmt::format("generating {} with: {}", model.name, shell_line(generator.command)));
    const SharedLease lease = TRY(Machine::this_host().share(env.locks));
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
  return TRY(env.artifacts.find_or_make(Section::generated,
                                        TRY(cache_key(env.cache, generator, venv.installed, output)), make))
    .folder;
}

} // namespace paceline
