#include "iree/call_driver.hpp"

#include "base/text.hpp"

namespace paceline {
namespace {

std::optional<Strings> vm_types_of(std::string_view letters) {
  static const std::map<char, std::string> k_types{
    {'r', "!vm.ref<?>"}, {'i', "i32"}, {'I', "i64"}, {'f', "f32"}, {'F', "f64"}};
  Strings types;
  for (const char letter : letters) {
    if (!k_types.contains(letter)) {
      return std::nullopt;
    }
    types.push_back(k_types.at(letter));
  }
  return types;
}

Strings numbered(std::string_view prefix, std::size_t count) {
  Strings names;
  for (std::size_t i = 0; i < count; ++i) {
    names.push_back(fmt::format("%{}{}", prefix, i));
  }
  return names;
}

// The name comes from the model, and must stay one symbol whatever it holds.
std::string quoted_symbol(std::string_view name) {
  return fmt::format("@\"{}\"", replace_all(percent_encoded(name), "%", "\\"));
}

} // namespace

std::optional<std::string> call_driver_source(const ExportedFunction& function) {
  const auto argument_types = vm_types_of(function.argument_letters);
  const auto result_types = vm_types_of(function.result_letters);
  if (!argument_types || !result_types || function.is_asynchronous) {
    return std::nullopt;
  }
  const std::string callee = quoted_symbol(function.module_name + "." + function.name);
  const Strings arguments = numbered("argument", argument_types->size());
  Strings parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    parameters.push_back(fmt::format("{} : {}", arguments[i], (*argument_types)[i]));
  }

  const auto call = [&](std::string_view prefix) {
    const Strings results = numbered(prefix, result_types->size());
    return fmt::format("    {}{}vm.call {}({}) : ({}) -> ({})\n", join(results, ", "),
                       results.empty() ? "" : " = ", callee, join(arguments, ", "),
                       join(*argument_types, ", "), join(*result_types, ", "));
  };
  const auto define = [&](std::string_view name, std::string_view calls, Strings values, Strings types) {
    append(values, arguments);
    append(types, *argument_types);
    return fmt::format(
      "  vm.export @{0}\n  vm.func private @{0}({1}) -> ({2}) {{\n{3}    vm.return {4}{5}{2}\n  }}\n", name,
      join(parameters, ", "), join(types, ", "), calls, join(values, ", "), values.empty() ? "" : " : ");
  };
  return fmt::format("vm.module public @paceline_calls {{\n  vm.import private {}({}) -> ({})\n{}{}}}\n",
                     callee, join(parameters, ", "), join(*result_types, ", "),
                     define(k_call_once, call("first"), {}, {}),
                     define(k_call_twice, call("first") + call("second"),
                            numbered("second", result_types->size()), *result_types));
}

} // namespace paceline
