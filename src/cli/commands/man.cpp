#include "cli/commands/commands.hpp"
#include "cli/parser/reference.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_opening = R"(.TH PACELINE 1 "" "paceline {}"
.nh
.ad l
.SH NAME
paceline \- tell whether a change made an IREE model slower or wrong, and which kernel did it
.SH SYNOPSIS
.B paceline
COMMAND [OPTIONS]
.br
.B paceline
[COMMAND] \-\-help | \-\-version
.SH DESCRIPTION
paceline compiles, verifies and times models with IREE's own tools.
Results go to standard output; progress and notes go to standard error.
The manual is installed in share/doc/paceline.
.SH COMMANDS
)";

constexpr std::string_view k_closing = R"(.SH EXIT STATUS
.IP 0
Nothing to object to.
.IP 1
A finding: slower, wrong, over a limit, or an outcome that was not expected.
.IP 2
Bad usage or a bad input file.
.IP 3
Could not measure.
.IP 4
No case was selected, or bisect found no change.
.SH ENVIRONMENT
.IP PACELINE_CACHE
The cache. Default: $XDG_CACHE_HOME/paceline, else ~/.cache/paceline.
.IP "HF_TOKEN, HF_ENDPOINT"
For downloads from hf://.
.IP COLUMNS
The width of the output. Default: that of the terminal.
.IP NO_COLOR
Turns colour off.
)";

// A line of text that cannot be taken for a request, with dashes and quotes that can be pasted into a shell.
std::string roff_line(std::string_view text) {
  std::string line = replace_all(text, "\\", "\\e");
  for (const auto& [plain, escape] :
       {std::pair("-", "\\-"), {"'", "\\(aq"}, {"~", "\\(ti"}, {"`", "\\(ga"}}) {
    line = replace_all(line, plain, escape);
  }
  return "\\&" + line + "\n";
}

std::string man_section(const NamedCommand& named) {
  const Subcommand& command = *named.command;
  std::string text = ".SS\n" + roff_line(named.path) + roff_line(command.summary + ".");
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      const std::string names = is_argument(option) ? "" : join(spellings_of(option), ", ");
      text += ".TP\n.B " + roff_line(trim(names + " " + option.value)) + roff_line(option.help);
    }
  }
  text += ".PP\nExamples:\n.RS\n";
  for (const std::string& example : command.examples) {
    text += roff_line(example) + ".br\n";
  }
  return text + ".RE\n";
}

std::string man_page(const Subcommand& program) {
  std::string page = fmt::format(k_opening, program_version());
  for (const NamedCommand& named : all_commands(program)) {
    page += named.command->run ? man_section(named) : "";
  }
  return page.append(k_closing);
}

} // namespace

Subcommand man_command() {
  return {
    .name = "man",
    .summary = "Print the man page",
    .examples = {"paceline man | man -l -"},
    .run = [](Console& console) -> Result<ExitCode> {
      TRY(console.print(man_page(program_command())));
      return ExitCode::ok;
    },
  };
}

} // namespace paceline
