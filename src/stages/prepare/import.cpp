#include "stages/prepare/import.hpp"

#include "base/hash.hpp"
#include "plan/model_settings.hpp"
#include "stages/frontends/interpreter.hpp"
#include "stages/shared/values.hpp"

namespace paceline {
namespace {

Result<ImportedSource> source_in(const fs::path& folder, const ImportPlan& plan) {
  ImportedSource imported{folder / plan.output};
  if (const fs::path weights = folder / plan.weights.location; is_file(weights)) {
    imported.weights = {plan.weights.scope, weights.string()};
  }
  const Json facts = TRY(parse_json(read_file(folder / "facts.json").value_or("{}")));
  for (const Json& input : facts["inputs"].items()) {
    imported.inputs.push_back(TRY(parse_input(input.text(), folder)));
  }
  imported.inputs_are_examples = facts["inputs_are_examples"].is_true() && !imported.inputs.empty();
  for (const Json& note : facts["notes"].items()) {
    imported.notes.push_back(printable(note.text()));
  }
  return imported;
}

} // namespace

Result<std::vector<TensorType>> types_to_export_for(const std::vector<Value>& inputs, Store& store) {
  std::vector<TensorType> types;
  for (const Value& input : TRY(settle_values(store, inputs))) {
    if (input.type.element.name.empty()) {
      return bad_input("input {} must be a tensor, as in 1x32xi64=random:0..99", types.size() + 1);
    }
    types.push_back(input.type);
  }
  return types;
}

Result<ImportedSource> import_source(const LocalModel& model, const Case& spec, const Toolchain& toolchain,
                                     Env& env, CaseLog& log) {
  const Frontend* const frontend = frontend_for(model.source.string());
  if (frontend == nullptr) {
    return ImportedSource{model.source};
  }
  const std::vector<fs::path> files = TRY(files_of_source(*frontend, model.source));
  ImportRequest request{.source = model.source, .flags = spec.flags.import};
  for (const fs::path& file : files) {
    request.bytes += size_of(file);
  }
  if (frontend->is_checkpoint) {
    request.input_types = TRY(types_to_export_for(model.inputs, env.artifacts));
  }
  const ImportPlan plan = frontend->plan_import(request);
  const Interpreter python = TRY(find_importing_interpreter(*frontend, plan, model.python, toolchain, env));
  Command command = python.command_for(frontend->script, model.source, plan.options);
  log.note_command(fmt::format("(mkdir -p {0} && cd {0} && {1})",
                               shell_quote(safe_file_name(spec.model.name) + "-import"),
                               shell_command_of(command)));

  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    env.progress.note("importing " + spec.model.name);
    command.folder = draft;
    command.limits = env.settings.compile_limits();
    const SharedLease host = TRY(Machine::this_host().share(env.locks));
    TRY(run_script(command, frontend->stock_tool.empty() ? "the import" : frontend->stock_tool));
    return Json();
  };
  const std::string key = Hasher()
                            .field("import 3")
                            .field(frontend->script)
                            .field(python.identity)
                            .field(TRY(digest_of_files(env.cache, files)))
                            .fields(plan.options)
                            .finish();
  ImportedSource imported =
    TRY(source_in(TRY(env.artifacts.find_or_make(Section::imports, key, make)).folder, plan));
  imported.packages = python.versions;
  for (const std::string& note : imported.notes) {
    env.progress.note(fmt::format("{}: {}", spec.model.name, note));
  }
  return imported;
}

} // namespace paceline
