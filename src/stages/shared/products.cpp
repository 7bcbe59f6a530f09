#include "stages/shared/products.hpp"

namespace paceline {

LocalModel local_model_of(const Model& model) {
  return {.source = model.source,
          .inputs = model.inputs,
          .expected = model.expected,
          .parameters = model.parameters,
          .modules = model.modules};
}

std::string describe_input(const Value& input) {
  return shorten(to_string(input), 200);
}

Result<Invocation> invocation_of(const ModuleCall& what, const std::optional<RuntimeAbilities>& abilities) {
  const Flags flags = with_pinned_workers(what.flags, driver_name(what.device), what.device.transport.cores);
  Invocation invocation{.driver = what.device.driver,
                        .modules = what.call.modules,
                        .parameters = what.call.parameters,
                        .function = what.call.function,
                        .inputs = what.call.inputs,
                        .flags = unsorted_run_flags(flags)};
  invocation.modules.push_back(what.module.string());
  if (abilities) {
    invocation.flags = TRY(sort_run_flags(flags, *abilities));
  }
  return invocation;
}

} // namespace paceline
