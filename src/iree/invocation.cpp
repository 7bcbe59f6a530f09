#include "iree/invocation.hpp"

#include "iree/flags/flag_files.hpp"

namespace paceline {
namespace {

std::string parameters_argument(const Parameters& parameters) {
  // The tools split at the first '=', even one that is part of the path.
  if (parameters.scope.empty() && !contains(parameters.location, "=")) {
    return parameters.location;
  }
  return parameters.scope + "=" + parameters.location;
}

} // namespace

Result<std::vector<Value>> placed(std::vector<Value> values, FileRole role, const PlaceFile& place) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].names_file()) {
      values[i].body = TRY(place({values[i].body, role, i}));
    }
  }
  return values;
}

Result<FlagList> placed(const FlagList& flags, const PlaceFile& place) {
  FlagList result;
  for (std::size_t index = 0; const Flag& flag : flags) {
    std::string text = flag.text();
    for (const fs::path& file : files_read_by({text})) {
      if (contains(text, file.string())) { // and not only its folder
        text = replace_all(text, file.string(), TRY(place({file, FileRole::flag, index++})));
      }
    }
    result.append(Flag(std::move(text)));
  }
  return result;
}

std::string fixed_source_name(const fs::path& source) {
  return source.extension() == ".mlirbc" ? "model.mlirbc" : k_source_name;
}

Strings compile_command(const fs::path& program, const fs::path& source, const FlagList& flags) {
  Strings argv{program.string(), fixed_source_name(source), "-o", k_module_name};
  append(argv, flags.words());
  return argv;
}

Result<Invocation> placed(Invocation invocation, const PlaceFile& place) {
  for (std::size_t index = 0; std::string & module : invocation.modules) {
    module = TRY(place({module, FileRole::module, index++}));
  }
  for (std::size_t index = 0; Parameters & parameters : invocation.parameters) {
    parameters.location = TRY(place({parameters.location, FileRole::parameters, index++}));
  }
  invocation.inputs = TRY(placed(invocation.inputs, FileRole::input, place));
  invocation.flags.run_module = TRY(placed(invocation.flags.run_module, place));
  invocation.flags.benchmark_module = TRY(placed(invocation.flags.benchmark_module, place));
  return invocation;
}

Strings runtime_arguments(RuntimeTool tool, const Invocation& invocation, const FlagList& own) {
  Strings arguments;
  if (!invocation.driver.empty()) {
    arguments.push_back("--device=" + invocation.driver);
  }
  for (const std::string& module : invocation.modules) {
    arguments.push_back("--module=" + module);
  }
  for (const Parameters& parameters : invocation.parameters) {
    arguments.push_back("--parameters=" + parameters_argument(parameters));
  }
  if (!invocation.function.empty()) {
    arguments.push_back("--function=" + invocation.function);
  }
  for (const Value& input : invocation.inputs) {
    arguments.push_back("--input=" + to_string(input));
  }
  const RunFlags& users = invocation.flags;
  append(
    arguments,
    merge_flags(own, tool == RuntimeTool::run_module ? users.run_module : users.benchmark_module).words());
  return arguments;
}

FlagList flags_to_expect(const std::vector<Value>& outputs) {
  FlagList flags;
  for (const Value& output : outputs) {
    flags.append(Flag("--expected_output=" + to_string(output)));
  }
  return flags;
}

} // namespace paceline
