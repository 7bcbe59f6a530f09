#include "cli/commands/commands.hpp"
#include "cli/parser/reference.hpp"

namespace paceline {
namespace {

enum class Shell : std::uint8_t { bash, zsh };

constexpr auto enum_names(Shell /*tag*/) {
  return std::array{"bash", "zsh"};
}

// Where the function offers nothing, bash offers files.
constexpr std::string_view k_bash_script = R"sh(# bash completion for paceline
_paceline() {{
  local command=paceline word words valued
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
    {}) command+=" $word" ;;
    esac
  done
  case $command in
{}  esac
  COMPREPLY=()
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
  if [[ $previous != = && " $valued " != *" $previous "* && ($current == -* || $words != -*) ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -o default -F _paceline paceline
)sh";

std::string bash_completion(const Subcommand& program) {
  Strings paths;
  std::string branches;
  for (const auto& [path, command] : all_commands(program)) {
    Strings words;
    Strings valued;
    std::ranges::transform(command->children, std::back_inserter(words), &Subcommand::name);
    for (const Option& option : options_of(*command)) {
      append(words, spellings_of(option));
      if (!option.value.empty()) {
        append(valued, spellings_of(option));
      }
    }
    paths.push_back(shell_quote(path));
    branches +=
      fmt::format("  {}) words='{}' valued='{}' ;;\n", paths.back(), join(words, " "), join(valued, " "));
  }
  return fmt::format(k_bash_script, join(paths, " | "), branches);
}

std::string zsh_escaped(std::string text) {
  for (const char* special : {"\\", "[", "]", ":"}) {
    text = replace_all(text, special, std::string("\\") + special);
  }
  return text;
}

Strings zsh_specs(const Option& option) {
  Strings specs;
  for (const std::string& name : spellings_of(option)) {
    const std::string joiner = name.starts_with("--") ? "=" : "+";
    const bool has_value = !option.value.empty();
    specs.push_back(shell_quote(fmt::format("{}{}{}[{}]{}", option.repeat == Repeat::many ? "*" : "", name,
                                            has_value ? joiner : "", zsh_escaped(option.help),
                                            has_value ? ":" + zsh_escaped(option.value) + ":_files" : "")));
  }
  return specs;
}

// A command with further commands hands the rest of the line to the function of the one that is named.
constexpr std::string_view k_zsh_parent = R"sh({0}() {{
  local -a commands=(
    {1}
  )
  if ((CURRENT == 2)); then
    _describe command commands
  else
    shift words
    ((CURRENT--))
    ((${{+functions[{0}_$words[1]]}})) && {0}_$words[1]
  fi
}}

)sh";

std::string zsh_completion(const Subcommand& program) {
  std::string script = "#compdef paceline\n\n";
  for (const auto& [path, command] : all_commands(program)) {
    const std::string function = "_" + replace_all(path, " ", "_");
    Strings specs;
    for (const Subcommand& child : command->children) {
      specs.push_back(shell_quote(child.name + ":" + child.summary));
    }
    if (!specs.empty()) {
      script += fmt::format(k_zsh_parent, function, join(specs, "\n    "));
      continue;
    }
    for (const Option& option : options_of(*command)) {
      append(specs, zsh_specs(option));
    }
    script += fmt::format("{}() {{\n  _arguments \\\n    {} \\\n    '*:file:_files'\n}}\n\n", function,
                          join(specs, " \\\n    "));
  }
  // The file is either loaded from fpath on first use, or sourced.
  return script +
         "if [[ $funcstack[1] == _paceline ]]; then _paceline \"$@\"; else compdef _paceline paceline; fi\n";
}

} // namespace

Subcommand completion_command() {
  const auto shell = std::make_shared<std::optional<Shell>>();
  return {
    .name = "completion",
    .summary = "Print the completion script for a shell",
    .examples = {"source <(paceline completion bash)"},
    .groups = {{"Arguments", {{"shell", "SHELL", "bash or zsh", set_parsed(*shell, parse_choice<Shell>)}}}},
    .run = [shell](Console& console) -> Result<ExitCode> {
      if (!*shell) {
        return bad_input("name a shell: bash or zsh");
      }
      const Subcommand program = program_command();
      TRY(console.print(*shell == Shell::bash ? bash_completion(program) : zsh_completion(program)));
      return ExitCode::ok;
    },
  };
}

} // namespace paceline
