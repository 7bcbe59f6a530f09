#include "stages/repro/reduced.hpp"

#include "stages/repro/repro_folder.hpp"

namespace paceline {
namespace {

std::string within_limits(const ReducedCase& reduced, std::string command) {
  if (reduced.timeout) {
    command = fmt::format("timeout {:g} {}", Seconds(*reduced.timeout).count(), command);
  }
  return reduced.memory_limit == 0
           ? command
           : fmt::format("(ulimit -d {} && {})", reduced.memory_limit / 1024, command);
}

FlagList flags_to_check(const ReducedCase& reduced, std::vector<Value> expected) {
  if (!reduced.atol) {
    return {};
  }
  std::set<std::string_view> floats;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (reduced.checked.value_or(i) != i) {
      expected[i] = {ValueForm::ignored};
    } else if (const ElementType& type = expected[i].type.element;
               type.numbers == Numbers::real && type.bits >= 16) {
      floats.insert(type.name);
    }
  }
  FlagList flags = flags_to_expect(expected);
  for (const std::string_view type : floats) {
    flags.append(Flag(fmt::format("--expected_{}_threshold={:.3g}", type, *reduced.atol)));
  }
  return flags;
}

Result<Strings> run_commands(const ReducedCase& reduced, ReproFolder& folder) {
  const Invocation invocation = TRY(placed(TRY(invocation_of(reduced.what)), folder.taking(k_module_name)));
  const std::vector<Value> expected = TRY(placed(reduced.expected, FileRole::expected, folder.taking()));
  const auto command = [&](RuntimeTool tool, const FlagList& flags) {
    return launched_on(reduced.what.device, name_of(tool), runtime_arguments(tool, invocation, flags));
  };
  if (reduced.last_step == Stage::measure) {
    return Strings{command(RuntimeTool::benchmark_module, {})};
  }
  Strings commands;
  if (reduced.refuses_nan) { // before 3.12 the tool takes a NaN for any number
    commands = {command(RuntimeTool::run_module, {"--output_max_element_count=1000000000"}) + " >output.txt",
                "if grep -v '^EXEC' output.txt | grep -qi nan; then echo 'the output has a NaN'; exit 1; fi"};
  }
  if (!reduced.refuses_nan || reduced.atol) {
    commands.push_back(
      within_limits(reduced, command(RuntimeTool::run_module, flags_to_check(reduced, expected))));
  }
  return commands;
}

} // namespace

Result<> write_reduced(const ReducedCase& reduced, const std::string& folder, const std::string& script,
                       Env& env) {
  ReproFolder files(env.out, folder);
  const std::string source = TRY(files.take(reduced.source, "model"));
  const FlagList flags = TRY(placed(reduced.what.flags.compile, files.taking()));
  Strings commands{hint_at_missing_tools(reduced.toolchain),
                   shell_line(compile_command("iree-compile", source, flags))};
  if (reduced.last_step == Stage::compile) {
    commands.back() = within_limits(reduced, commands.back());
  } else {
    append(commands, TRY(run_commands(reduced, files)));
  }
  if (script == "repro.sh") {
    TRY(files.write_versions(reduced.toolchain));
  }
  return files.write_script(reduced.symptom, commands, script);
}

} // namespace paceline
