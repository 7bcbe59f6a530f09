#include "cli/commands/commands.hpp"
#include "support.hpp"

namespace paceline {
namespace {

// One without a scope would be missing from every command that paceline derives from the user's.
TEST(Commands, EachOptionOfACommandThatMakesARecordHasAScope) {
  const Subcommand program = program_command();
  Strings checked;
  for (const Subcommand& command : program.children) {
    if (command.given == nullptr) {
      continue;
    }
    checked.push_back(command.name);
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) {
        EXPECT_NE(option.scope, Scope::none) << command.name << " " << option.names;
      }
    }
  }
  EXPECT_TRUE(has(checked, "run"));
}

TEST(Commands, ADerivedCommandKeepsTheOptionsUpToItsScope) {
  const CommandLine line{{"suite.toml", Scope::subject},
                         {"--out=results", Scope::delivery},
                         {"--shard=1/2", Scope::place},
                         {"--budget=1s", Scope::method}};
  EXPECT_EQ(words_up_to(Scope::subject, line), Strings{"suite.toml"});
  EXPECT_EQ(words_up_to(Scope::method, line), (Strings{"suite.toml", "--budget=1s"}));
}

} // namespace
} // namespace paceline
