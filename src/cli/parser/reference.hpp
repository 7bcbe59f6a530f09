#pragma once

#include "cli/parser/command.hpp"

namespace paceline {

// What the help, the man page and the completions are made from.

struct NamedCommand {
  std::string path; // "paceline cache prune"
  const Subcommand* command;
};

// Parents come before their children.
std::vector<NamedCommand> all_commands(const Subcommand& program);
std::vector<Option> options_of(const Subcommand& command); // with --help, and without arguments
Strings spellings_of(const Option& option);
// Of the options of all the commands.
Strings spellings_in(Scope scope, const Subcommand& program);
bool is_argument(const Option& option);

Document help_of(const NamedCommand& named);

} // namespace paceline
