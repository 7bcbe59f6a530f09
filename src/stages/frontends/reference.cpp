#include "stages/frontends/reference.hpp"

#include "base/hash.hpp"
#include "base/process/host.hpp"
#include "stages/shared/python.hpp"
#include "stages/shared/values.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

Result<PythonVenv> runtime_venv(const Frontend& frontend, Env& env) {
  return python_with(env, {std::string(frontend.runtime_package)});
}

// Puts the script and the call's inputs into `folder`. The command still lacks its task.
Result<Command> script_command(const Frontend& frontend, const PythonVenv& venv, const fs::path& source,
                               const Call& call, const fs::path& folder, Env& env) {
  for (std::size_t i = 0; const Value& input : call.inputs) {
    TRY(write_npy(folder / fmt::format("input{}.npy", i++), TRY(load_value(input, input.type.element))));
  }
  const EmbeddedFile& script = frontend.runtime_script().front();
  TRY(write_file(folder / script.name, script.content));
  const fs::path python = venv.bin / "python";
  return Command{.argv = {python.string(), std::string(script.name), source.string()},
                 .folder = folder,
                 .limits = env.settings.compile_limits()};
}

Result<ProcessResult> run_script(const Frontend& frontend, const Command& command) {
  ProcessResult process = TRY(run_process(command));
  if (!process.succeeded()) {
    return with_output(diagnose(process, frontend.markers, frontend.runtime_title), shell_line(command.argv),
                       process);
  }
  return process;
}

std::string output_name(std::size_t index) {
  return fmt::format("output{}.npy", index);
}

Result<Command> layers_command(const Frontend& frontend, const fs::path& source, const Call& call,
                               const fs::path& folder, Env& env) {
  if (frontend.layers_package.empty()) {
    return fail(ErrorKind::unsupported, "{} does not show a model's layers", frontend.runtime_title);
  }
  const PythonVenv venv =
    TRY(python_with(env, {std::string(frontend.layers_package), std::string(frontend.runtime_package)}));
  return script_command(frontend, venv, source, call, folder, env);
}

Result<std::vector<Layer>> run_for_layers(const Frontend& frontend, const Command& command) {
  TRY(run_script(frontend, command));
  std::vector<Layer> layers;
  const Json listed = TRY(parse_json(TRY(read_file(command.folder / "layers.json"))));
  for (const Json& layer : listed.items()) {
    layers.push_back({std::string(layer["kind"].text()), printable(layer["name"].text())});
  }
  return layers;
}

} // namespace

Result<std::vector<Layer>> layers_of(const Frontend& frontend, const fs::path& source, Env& env) {
  const TempFolder work = TRY(env.artifacts.scratch());
  Command command = TRY(layers_command(frontend, source, {}, work.path(), env));
  command.argv.emplace_back("layers");
  command.limits = {};
  command.is_cleanup = true;
  return run_for_layers(frontend, command);
}

Result<std::vector<Layer>> compute_layers(const Frontend& frontend, const fs::path& source, const Call& call,
                                          const fs::path& folder, const Deadline& deadline, Env& env) {
  Command command = TRY(layers_command(frontend, source, call, folder, env));
  command.argv.emplace_back("values");
  command.limits = command.limits.ending_by(deadline);
  const SharedLease host = TRY(Machine::this_host().share(env.locks));
  return run_for_layers(frontend, command);
}

std::string layer_output_name(std::size_t layer, std::size_t output) {
  return fmt::format("layer{}_{}.npy", layer, output);
}

Result<Expectation> reference_outputs(const Frontend& frontend, const fs::path& source, const Call& call,
                                      Env& env) {
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const TempFolder work = TRY(env.artifacts.scratch());
    Command command =
      TRY(script_command(frontend, TRY(runtime_venv(frontend, env)), source, call, work.path(), env));
    command.argv.emplace_back("outputs");
    const SharedLease host = TRY(Machine::this_host().share(env.locks));
    TRY(run_script(frontend, command));
    for (std::size_t i = 0; i < call.result_count; ++i) {
      TRY(move_file(work / output_name(i), draft / output_name(i)));
    }
    return Json();
  };
  const std::string files = TRY(digest_of_files(env.cache, TRY(files_of_source(frontend, source))));
  const Strings installed = TRY(runtime_venv(frontend, env)).installed;
  const std::string key = Hasher()
                            .field(frontend.runtime_script().front().content)
                            .fields(installed)
                            .field(files)
                            .field(call.sha256)
                            .finish();
  const Entry entry = TRY(env.artifacts.find_or_make(Section::inputs, key, make));
  Expectation expected{.origin = std::string(frontend.runtime_title)};
  for (std::size_t i = 0; i < call.result_count; ++i) {
    expected.values.push_back(
      {.form = ValueForm::npy_first, .body = (entry.folder / output_name(i)).string()});
  }
  return expected;
}

Result<Yardstick> time_reference(const Frontend& frontend, const fs::path& source, const Call& call,
                                 const Case& spec, const ExclusiveLease& host, Env& env) {
  TRY(host.renew());
  const Transport& transport = spec.device.transport;
  const std::uint64_t cores = transport.cores.empty() ? physical_cores() : transport.cores.size();
  const std::uint64_t threads = worker_count(spec.flags, driver_name(spec.device)).value_or(cores);
  const TempFolder work = TRY(env.artifacts.scratch());
  Command command =
    TRY(script_command(frontend, TRY(runtime_venv(frontend, env)), source, call, work.path(), env));
  append(command.argv, {"time", std::to_string(threads)});
  if (is_direct(transport)) {
    command.cores = transport.cores;
  }
  const std::string answer = TRY(run_script(frontend, command)).out;
  const auto [version, nanoseconds] = split_once(trim(answer), " ").value_or(std::pair("", ""));
  return Yardstick{std::string(frontend.runtime), std::string(version),
                   Duration(parse_number<std::int64_t>(nanoseconds).value_or(0)), threads};
}

} // namespace paceline
