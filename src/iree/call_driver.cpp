#include "iree/call_driver.hpp"

#include "base/text.hpp"

#include <numeric>
#include <set>

namespace paceline {
namespace {

using Numbered = std::vector<std::size_t>;

const std::map<char, std::string>& vm_types() {
  static const std::map<char, std::string> k_types{
    {'r', "!vm.ref<?>"}, {'i', "i32"}, {'I', "i64"}, {'f', "f32"}, {'F', "f64"}};
  return k_types;
}

Numbered numbers_from(std::size_t first, std::size_t count) {
  Numbered numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::string names_of(const Numbered& values) {
  Strings names;
  for (const std::size_t value : values) {
    names.push_back(fmt::format("%value{}", value));
  }
  return join(names, ", ");
}

std::string types_of(std::string_view letters) {
  Strings types;
  for (const char letter : letters) {
    types.push_back(vm_types().at(letter));
  }
  return join(types, ", ");
}

std::string parameters_of(std::string_view letters) {
  Strings parameters;
  for (const char letter : letters) {
    parameters.push_back(fmt::format("%value{} : {}", parameters.size(), vm_types().at(letter)));
  }
  return join(parameters, ", ");
}

// The name comes from the model, and must stay one symbol whatever it holds.
std::string symbol_of(const ExportedFunction& function) {
  return fmt::format("@\"{}\"",
                     replace_all(percent_encoded(function.module_name + "." + function.name), "%", "\\"));
}

std::string definition(std::string_view name, const Wiring& wiring) {
  std::string body;
  std::size_t next = wiring.argument_count;
  for (const auto& [function, operands] : wiring.calls) {
    const Numbered results = numbers_from(next, function->result_count);
    next += results.size();
    body += fmt::format("    {}{}vm.call {}({}) : ({}) -> ({})\n", names_of(results),
                        results.empty() ? "" : " = ", symbol_of(*function), names_of(operands),
                        types_of(function->argument_letters), types_of(function->result_letters));
  }
  std::string returned;
  for (const std::size_t value : wiring.returned) {
    returned += wiring.letters[value];
  }
  return fmt::format(
    "  vm.export @{0}\n  vm.func private @{0}({1}) -> ({2}) {{\n{3}    vm.return {4}{5}{2}\n  }}\n", name,
    parameters_of(wiring.letters.substr(0, wiring.argument_count)), types_of(returned), body,
    names_of(wiring.returned), returned.empty() ? "" : " : ");
}

std::string driver_module(const Wiring& wiring, std::string_view definitions) {
  std::string imports;
  std::set<const ExportedFunction*> imported;
  for (const auto& [function, operands] : wiring.calls) {
    if (imported.insert(function).second) {
      imports += fmt::format("  vm.import private {}({}) -> ({})\n", symbol_of(*function),
                             parameters_of(function->argument_letters), types_of(function->result_letters));
    }
  }
  return fmt::format("vm.module public @paceline_calls {{\n{}{}}}\n", imports, definitions);
}

} // namespace

bool can_be_driven(const ExportedFunction& function) {
  return !function.is_asynchronous &&
         std::ranges::all_of(function.argument_letters + function.result_letters,
                             [](char letter) { return vm_types().contains(letter); });
}

std::optional<std::string> call_driver_source(const ExportedFunction& function) {
  if (!can_be_driven(function)) {
    return std::nullopt;
  }
  const Numbered arguments = numbers_from(0, function.argument_count);
  const Wiring once{.letters = function.argument_letters + function.result_letters,
                    .argument_count = arguments.size(),
                    .calls = {{&function, arguments}},
                    .returned = arguments};
  Wiring twice = once;
  twice.letters += function.result_letters;
  twice.calls.push_back(once.calls.front());
  twice.returned = numbers_from(once.letters.size(), function.result_count);
  append(twice.returned, arguments);
  return driver_module(once, definition(k_call_once, once) + definition(k_call_twice, twice));
}

std::string sequence_driver_source(const Wiring& wiring) {
  Wiring timed = wiring;
  timed.returned.clear();
  return driver_module(wiring, definition(k_sequence_checked, wiring) + definition(k_sequence_timed, timed));
}

} // namespace paceline
