#include "cli/parser/reference.hpp"

namespace paceline {
namespace {

void add_section(Document& document, const std::string& title, std::vector<std::vector<Span>> rows) {
  if (!rows.empty()) {
    append(document, {Heading{title + ":"}, Table{{{""}, {""}}, std::move(rows)}});
  }
}

std::vector<Span> row_of(const Option& option) {
  const std::string value = option.value.empty() ? "" : " " + option.value;
  return {{is_argument(option) ? option.value : option.names + value}, {option.help}};
}

std::string usage_of(const NamedCommand& named) {
  std::string usage =
    fmt::format("Usage: {} {}", named.path, named.command->children.empty() ? "[OPTIONS]" : "COMMAND");
  for (const OptionGroup& group : named.command->groups) {
    for (const Option& option : group.options) {
      usage += is_argument(option)
                 ? fmt::format(" [{}{}]", option.value, option.repeat == Repeat::many ? "..." : "")
                 : "";
    }
  }
  return usage;
}

} // namespace

Document help_of(const NamedCommand& named) {
  const Subcommand& command = *named.command;
  Document document{line_of(command.summary + "."), line_of(usage_of(named))};
  for (const OptionGroup& group : command.groups) {
    std::vector<std::vector<Span>> rows;
    std::ranges::transform(group.options, std::back_inserter(rows), row_of);
    add_section(document, group.title, std::move(rows));
  }
  std::vector<std::vector<Span>> commands;
  commands.reserve(command.children.size());
  for (const Subcommand& child : command.children) {
    commands.push_back({{child.name}, {child.summary}});
  }
  add_section(document, "Commands", std::move(commands));
  std::vector<std::vector<Span>> about{row_of(options_of(command).back())};
  if (named.path == command.name) {
    about.push_back({{"--version"}, {"Print the version"}});
  }
  add_section(document, "Help", std::move(about));
  if (!command.examples.empty()) {
    append(document, {SectionEnd{}, line_of("Examples:", Tone::strong)});
  }
  for (const std::string& example : command.examples) {
    document.emplace_back(ShellCommand{example});
  }
  return document;
}

} // namespace paceline
