#include "stages/prepare/reference.hpp"

#include "base/embedded.hpp"
#include "base/hash.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "diagnose/diagnose.hpp"
#include "iree/flags/runtime_flags.hpp"
#include "stages/prepare/import.hpp"
#include "stages/shared/python.hpp"
#include "stages/shared/values.hpp"
#include "tensor/npy.hpp"

namespace paceline {

std::span<const EmbeddedFile> frontend_scripts();

namespace {

// Runs the script in `folder`, beside the trial's inputs.
Result<ProcessResult> run_script(Env& env, CaseRun& trial, const fs::path& folder, const Strings& task) {
  for (std::size_t i = 0; const Value& input : trial.call.inputs) {
    TRY(write_npy(folder / fmt::format("input{}.npy", i++), TRY(load_value(input, input.type.element))));
  }
  const EmbeddedFile& script = frontend_scripts().front();
  TRY(write_file(folder / script.name, script.content));
  const fs::path python = TRY(python_with(env, {"onnxruntime"})) / "python";
  Command command{.argv = {python.string(), std::string(script.name), trial.onnx_file.string()},
                  .folder = folder,
                  .limits = env.settings.compile_limits()};
  append(command.argv, task);
  if (trial.spec.device.transport.wrapper.empty() && Machine(trial.spec.device.transport).is_this_host()) {
    command.cores = trial.spec.device.transport.cores;
  }
  ProcessResult process = TRY(run_process(command));
  if (!process.succeeded()) {
    return trial.failed_process(shell_line(command.argv), process,
                                diagnose(process, ToolFamily::importer, "ONNX Runtime"));
  }
  return process;
}

// As many as IREE works with.
std::uint64_t threads_of(const Case& spec) {
  if (const auto count = worker_count(spec.flags, driver_name(spec.device))) {
    return *count;
  }
  return spec.device.transport.cores.empty() ? physical_cores() : spec.device.transport.cores.size();
}

} // namespace

Result<> expect_onnxruntime_outputs(Env& env, CaseRun& trial) {
  Model& model = trial.spec.model;
  if (!model.reference.onnxruntime) {
    return {};
  }
  trial.stage = Stage::verify;
  trial.expected_from = "ONNX Runtime";
  if (trial.onnx_file.empty()) {
    // A bundle has the outputs, and not the ONNX model.
    return model.expected.empty() ? bad_input("ONNX Runtime can be the reference only for an .onnx source")
                                  : Result<>();
  }
  const auto output_name = [](std::size_t index) { return fmt::format("output{}.npy", index); };
  const EntryMaker make = [&](const fs::path& draft) -> Result<Json> {
    const TempFolder work = TRY(env.artifacts.scratch());
    const SharedLease lease = TRY(Machine::this_host().share(env.progress));
    TRY(run_script(env, trial, work.path(), {"outputs"}));
    for (std::size_t i = 0; i < trial.call.result_count; ++i) {
      TRY(move_file(work / output_name(i), draft / output_name(i)));
    }
    return Json();
  };
  const std::string key = Hasher()
                            .field("onnxruntime 1")
                            .field(TRY(onnx_digest(env.cache, trial.onnx_file)))
                            .field(trial.result.setup.inputs_sha256)
                            .finish();
  const Entry entry = TRY(env.artifacts.find_or_make(Section::inputs, key, make));
  model.expected.clear();
  for (std::size_t i = 0; i < trial.call.result_count; ++i) {
    model.expected.push_back(
      {.form = ValueForm::npy_first, .body = (entry.folder / output_name(i)).string()});
  }
  return {};
}

Result<> time_onnxruntime(Env& env, CaseRun& trial) {
  if (!trial.spec.model.reference.onnxruntime || trial.onnx_file.empty() ||
      !Machine(trial.spec.device.transport).is_this_host()) {
    return {};
  }
  const std::uint64_t threads = threads_of(trial.spec);
  const TempFolder work = TRY(env.artifacts.scratch());
  const auto process = run_script(env, trial, work.path(), {"time", std::to_string(threads)});
  if (!process) {
    trial.warn("there is no yardstick: " + process.error().message);
    return check_interrupt();
  }
  const auto [version, nanoseconds] = split_once(trim(process->out), " ").value_or(std::pair("", ""));
  trial.result.yardstick = {"onnxruntime", std::string(version),
                            Duration(parse_number<std::int64_t>(nanoseconds).value_or(0)), threads};
  return {};
}

} // namespace paceline
