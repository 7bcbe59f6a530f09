#include "stages/shared/products.hpp"

#include "iree/flags/compiler_flags.hpp"

namespace paceline {

LocalModel local_model_of(const Model& model) {
  return {.source = model.source,
          .inputs = model.inputs,
          .expected = model.expected,
          .parameters = model.parameters,
          .modules = model.modules,
          .sequence = model.sequence,
          .python = model.python};
}

std::vector<Parameters> parameters_of(const LocalModel& model, const ImportedSource& source) {
  std::vector<Parameters> parameters = model.parameters;
  if (source.weights) {
    parameters.push_back(*source.weights);
  }
  return parameters;
}

std::string advice_on_f64() {
  return fmt::format("the compiler turns the source's f64 into f32; to keep it, add --flag={}",
                     flags_to_keep_f64().words().front());
}

Result<> check_callable(const PreparedCase& made) {
  if (made.module.is_lone_executable) {
    return bad_input("{} is a hal.executable, which has no function to call; `paceline run` compiles it, and "
                     "times its benchmark from --iree-hal-dump-executable-benchmarks-to",
                     display_path(made.source.file));
  }
  return {};
}

void KernelProfile::set_times(CallProfile times) {
  kernels = std::move(times.kernels);
  profile.call = times.call;
  profile.outside_kernels = times.call ? std::optional(times.overhead.total()) : std::nullopt;
  profile.overhead = times.overhead;
}

ModuleCall probed(ModuleCall what, const Probe& probe) {
  what.call.inputs = probe.inputs;
  if (!probe.driver_function.empty()) {
    what.call.modules.push_back(std::exchange(what.module, probe.driver).string());
    what.call.function = probe.driver_function;
  }
  return what;
}

std::string describe_input(const Value& input) {
  return shorten(to_string(input), 200);
}

std::string describe_inputs(const std::vector<Value>& inputs) {
  Strings words(inputs.size());
  std::ranges::transform(inputs, words.begin(), describe_input);
  return join(words, ", ");
}

Result<Invocation> invocation_of(const ModuleCall& what, const std::optional<RuntimeAbilities>& abilities) {
  const Flags flags = with_pinned_workers(what.flags, driver_name(what.device), what.device.transport.cores);
  Invocation invocation{.driver = what.device.driver,
                        .modules = what.call.modules,
                        .parameters = what.call.parameters,
                        .function = what.call.function,
                        .inputs = what.call.inputs,
                        .flags = unsorted_run_flags(flags),
                        .batching = what.call.batching};
  invocation.modules.push_back(what.module.string());
  if (what.call.sequence) {
    invocation.sequence_driver = what.call.sequence->driver.string();
  }
  if (abilities) {
    invocation.flags = TRY(sort_run_flags(flags, *abilities, what.call.batching));
  }
  return invocation;
}

} // namespace paceline
