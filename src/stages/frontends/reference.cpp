#include "stages/frontends/reference.hpp"

#include "base/hash.hpp"
#include "base/json/json5.hpp"
#include "base/process/host.hpp"
#include "stages/frontends/interpreter.hpp"
#include "stages/shared/values.hpp"
#include "tensor/deviation.hpp"
#include "tensor/npy.hpp"

namespace paceline {
namespace {

Result<const Frontend*> frontend_of(const LocalModel& model) {
  const Frontend* const frontend = frontend_for(model.source.string());
  if (frontend == nullptr) {
    return bad_input("{} has no runtime of its own", display_path(model.source));
  }
  return frontend;
}

// Floats of a type that NumPy lacks are written as f32, and the script narrows them again.
Result<> write_inputs(const Call& call, const fs::path& folder) {
  for (std::size_t i = 0; const Value& input : call.inputs) {
    const bool is_bare = input.form == ValueForm::scalar;
    const char* const wide = is_bare && !contains(input.body, ".") ? "i64" : "f32";
    const ElementType plain = element_type_named(wide).value_or(ElementType());
    const Tensor tensor = TRY(load_value(input, plain));
    TRY(write_npy(folder / fmt::format("input{}.npy", i++),
                  tensor.type.element.npy_code.empty() ? with_floats_as(tensor, plain) : tensor));
  }
  return {};
}

// `task` holds the script's arguments after the model's path.
Result<Command> task_command(const ReferenceRuntime& runtime, const Interpreter& python,
                             const LocalModel& model, const Call& call, const Strings& task,
                             const fs::path& folder, Env& env) {
  TRY(write_inputs(call, folder));
  Command command = python.command_for(runtime.script, model.source, task);
  command.folder = folder;
  command.limits = env.settings.compile_limits();
  return command;
}

std::string output_name(std::size_t index) {
  return fmt::format("output{}.npy", index);
}

} // namespace

const ReferenceRuntime* runtime_with_layers(const LocalModel& model) {
  const Frontend* const frontend = frontend_for(model.source.string());
  return frontend != nullptr && frontend->runtime.shows_layers() ? &frontend->runtime : nullptr;
}

Result<Strings> compute_layers(const LocalModel& model, const Call& call, const fs::path& folder,
                               const Deadline& deadline, Env& env) {
  const ReferenceRuntime& runtime = TRY(frontend_of(model))->runtime;
  const Interpreter python = TRY(find_interpreter(runtime.layer_packages, model.python, env));
  Command command = TRY(task_command(runtime, python, model, call, {"layers"}, folder, env));
  command.limits = command.limits.ending_by(deadline);
  const SharedLease host = TRY(Machine::this_host().share(env.locks));
  TRY(run_script(command, runtime.title));
  Strings layers;
  const Json listed = TRY(read_json_file(folder / "layers.json"));
  for (const Json& layer : listed.items()) {
    layers.push_back(layer.text());
  }
  return layers;
}

std::string layer_output_name(std::size_t layer, std::size_t output) {
  return fmt::format("layer{}_{}.npy", layer, output);
}

Result<Expectation> reference_outputs(const LocalModel& model, const Call& call, Env& env) {
  const Frontend& frontend = *TRY(frontend_of(model));
  const ReferenceRuntime& runtime = frontend.runtime;
  const Interpreter python = TRY(find_interpreter(runtime.packages, model.python, env));
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const TempFolder work = TRY(env.artifacts.scratch());
    const Command command = TRY(task_command(runtime, python, model, call, {"outputs"}, work.path(), env));
    const SharedLease host = TRY(Machine::this_host().share(env.locks));
    TRY(run_script(command, runtime.title));
    for (std::size_t i = 0; i <= call.result_count; ++i) {
      if (is_file(work / output_name(i)) != (i < call.result_count)) {
        return fail(ErrorKind::mismatch, "{} returns {}, and {} gives {}", call.function,
                    count_of(call.result_count, "result"), runtime.title,
                    i < call.result_count ? "fewer" : "more");
      }
    }
    for (std::size_t i = 0; i < call.result_count; ++i) {
      TRY(move_file(work / output_name(i), draft / output_name(i)));
    }
    return Json();
  };
  const std::string files = TRY(digest_of_files(env.cache, TRY(files_of_source(frontend, model.source))));
  const std::string key = Hasher().field(python.identity).field(files).field(call.sha256).finish();
  const Entry entry = TRY(env.artifacts.find_or_make(Section::inputs, key, make));
  Expectation expected{.origin = std::string(runtime.title)};
  for (std::size_t i = 0; i < call.result_count; ++i) {
    expected.values.push_back(
      {.form = ValueForm::npy_first, .body = (entry.folder / output_name(i)).string()});
  }
  return expected;
}

Result<Yardstick> time_reference(const LocalModel& model, const Call& call, const Case& spec,
                                 const ExclusiveLease& host, Env& env) {
  TRY(host.renew());
  const ReferenceRuntime& runtime = TRY(frontend_of(model))->runtime;
  const Transport& transport = spec.device.transport;
  const std::uint64_t cores = transport.cores.empty() ? physical_cores() : transport.cores.size();
  const std::uint64_t threads = worker_count(spec.flags, driver_name(spec.device)).value_or(cores);
  const TempFolder work = TRY(env.artifacts.scratch());
  const Interpreter python = TRY(find_interpreter(runtime.packages, model.python, env));
  Command command =
    TRY(task_command(runtime, python, model, call, {"time", std::to_string(threads)}, work.path(), env));
  if (is_direct(transport)) {
    command.cores = transport.cores;
  }
  TRY(run_script(command, runtime.title));
  const Json time = TRY(read_json_file(work / "time.json"));
  return Yardstick{std::string(runtime.name), time["version"].text(),
                   from_ns(time["median_ns"].number().value_or(0)), threads};
}

} // namespace paceline
