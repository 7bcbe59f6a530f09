#include "cli/parser/reference.hpp"

namespace paceline {
namespace {

void collect_commands(const std::string& path, const Subcommand& command, std::vector<NamedCommand>& found) {
  found.push_back({path, &command});
  for (const Subcommand& child : command.children) {
    collect_commands(path + " " + child.name, child, found);
  }
}

} // namespace

std::vector<NamedCommand> all_commands(const Subcommand& program) {
  std::vector<NamedCommand> found;
  collect_commands(program.name, program, found);
  return found;
}

std::vector<Option> options_of(const Subcommand& command) {
  std::vector<Option> options;
  for (const OptionGroup& group : command.groups) {
    std::ranges::remove_copy_if(group.options, std::back_inserter(options), is_argument);
  }
  options.push_back({"-h,--help", "", "Print the help"});
  return options;
}

Strings spellings_of(const Option& option) {
  const auto names = split(option.names, ',');
  return {names.begin(), names.end()};
}

Strings spellings_in(Scope scope, const Subcommand& program) {
  Strings spellings;
  for (const NamedCommand& named : all_commands(program)) {
    for (const Option& option : options_of(*named.command)) {
      if (option.scope == scope) {
        append(spellings, spellings_of(option));
      }
    }
  }
  return spellings;
}

bool is_argument(const Option& option) {
  return !option.names.starts_with('-');
}

} // namespace paceline
