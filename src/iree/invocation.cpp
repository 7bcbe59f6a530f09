#include "iree/invocation.hpp"

#include "iree/call_driver.hpp"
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
      if (contains(text, file.string())) { // skips a file that the flag names only by its folder
        text = replace_all(text, file.string(), TRY(place({file, FileRole::flag, index++})));
      }
    }
    result.append(Flag(std::move(text)));
  }
  return result;
}

std::string fixed_source_name(const fs::path& source) {
  return ending_of(source) == ".mlirbc" ? "model.mlirbc" : k_source_name;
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
  if (std::string& driver = invocation.sequence_driver; !driver.empty()) {
    driver = TRY(place({driver, FileRole::module, invocation.modules.size()}));
  }
  for (std::size_t index = 0; Parameters & parameters : invocation.parameters) {
    parameters.location = TRY(place({parameters.location, FileRole::parameters, index++}));
  }
  invocation.inputs = TRY(placed(invocation.inputs, FileRole::input, place));
  invocation.flags.run_module = TRY(placed(invocation.flags.run_module, place));
  invocation.flags.benchmark_module = TRY(placed(invocation.flags.benchmark_module, place));
  return invocation;
}

Strings device_uris(std::string_view driver) {
  Strings uris;
  for (const std::string_view part : split_words(driver, ",")) {
    // The path of one device may have commas too, as in vulkan://0,1.
    const std::string_view name = part.substr(0, part.find("://"));
    const bool names_driver = std::islower(static_cast<unsigned char>(part.front())) != 0 &&
                              name.find_first_of("=:0123456789") == std::string_view::npos;
    if (uris.empty() || names_driver) {
      uris.emplace_back(part);
    } else {
      uris.back().append(",").append(part);
    }
  }
  return uris;
}

Strings with_modules_opened(Strings argv) {
  constexpr std::string_view k_option = "--module=";
  constexpr int k_last_standard_fd = 2;
  Strings launcher{"sh", "-c", "", "sh"};
  std::string redirections;
  int count = 0;
  for (std::string& word : argv) {
    if (word.starts_with(k_option) && contains(word, "@") && ending_of(word) != ".so") {
      launcher.push_back(word.substr(k_option.size()));
      ++count;
      redirections += fmt::format(R"( {}<"${}")", k_last_standard_fd + count, count);
      word = fmt::format("{}/dev/fd/{}", k_option, k_last_standard_fd + count);
    }
  }
  if (count > 0) {
    launcher[2] = fmt::format(R"(exec{}; shift {}; exec "$@")", redirections, count);
    argv.insert(argv.begin(), launcher.begin(), launcher.end());
  }
  return argv;
}

Strings runtime_arguments(RuntimeTool tool, const Invocation& invocation, const FlagList& own) {
  Strings arguments;
  for (const std::string& uri : device_uris(invocation.driver)) {
    arguments.push_back("--device=" + uri);
  }
  for (const std::string& module : invocation.modules) {
    arguments.push_back("--module=" + module);
  }
  std::string function = invocation.function;
  if (!invocation.sequence_driver.empty()) {
    arguments.push_back("--module=" + invocation.sequence_driver);
    function = tool == RuntimeTool::run_module ? k_sequence_checked : k_sequence_timed;
  }
  for (const Parameters& parameters : invocation.parameters) {
    arguments.push_back("--parameters=" + parameters_argument(parameters));
  }
  if (tool == RuntimeTool::benchmark_module && invocation.batching == Batching::by_itself) {
    // With --function, releases up to 3.12 demand an input that later ones refuse.
    arguments.push_back(
      fmt::format("--benchmark_filter=^BM_{}/", replace_all(invocation.function, "$", "[$]")));
  } else {
    if (!function.empty()) {
      arguments.push_back("--function=" + function);
    }
    for (const Value& input : invocation.inputs) {
      arguments.push_back("--input=" + to_string(input));
    }
  }
  const RunFlags& users = invocation.flags;
  append(
    arguments,
    merge_flags(own, tool == RuntimeTool::run_module ? users.run_module : users.benchmark_module).words());
  return arguments;
}

FlagList flags_to_expect(const std::vector<Value>& outputs) {
  FlagList flags;
  for (const Value& output : with_slices_ignored(outputs)) {
    flags.append(Flag("--expected_output=" + to_string(output)));
  }
  return flags;
}

} // namespace paceline
