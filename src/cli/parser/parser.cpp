#include "cli/parser/reference.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace paceline {
namespace {

class Parser {
public:
  explicit Parser(const Subcommand& program) : m_app(program.summary, program.name) {
    m_app.set_help_flag("-h,--help", "Print this help");
    m_app.set_version_flag("--version", "paceline " + program_version(), "Print the version");
    m_app.allow_extras(); // they get a better message from check_leftovers()
    declare(m_app, program);
  }

  Result<ExitCode> run(Strings arguments, Console& console) {
    std::ranges::reverse(arguments);
    try {
      m_app.parse(arguments);
    } catch (const CLI::Success& request) {
      TRY(request.get_name() == "CallForVersion" ? console.print(m_app.version() + "\n")
                                                 : console.print(help_of(named_command())));
      return ExitCode::ok;
    } catch (const CLI::ParseError& error) {
      return bad_input("{}; see --help", error.what());
    }
    const CLI::App* app = &m_app;
    TRY(check_leftovers(*app));
    while (!app->get_subcommands().empty()) {
      app = app->get_subcommands().front();
      TRY(check_leftovers(*app));
    }
    const Subcommand& command = *m_commands.at(app);
    if (!command.run) {
      TRY(console.print(help_of(named_command())));
      return ExitCode::bad_input;
    }
    for (const auto& [parsed, option] : m_options) {
      if (option->repeat == Repeat::once && !option->value.empty() && parsed->results().size() > 1) {
        return bad_input("{} can be given only once", parsed->get_name());
      }
      for (const std::string& text : parsed->results()) {
        TRY(at(parsed->get_name(), option->set(text)));
        const std::string named =
          option->value.empty() ? parsed->get_name() : fmt::format("{}={}", parsed->get_name(), text);
        if (command.given != nullptr) {
          command.given->push_back({parsed->get_positional() ? text : named, option->scope});
        }
      }
    }
    return command.run(console);
  }

private:
  // The innermost command that the arguments name.
  NamedCommand named_command() const {
    const CLI::App* app = &m_app;
    std::string path = app->get_name();
    while (!app->get_subcommands().empty()) {
      app = app->get_subcommands().front();
      path += " " + app->get_name();
    }
    return {path, m_commands.at(app)};
  }

  void declare(CLI::App& app, const Subcommand& command) {
    m_commands[&app] = &command;
    app.require_subcommand(0, 1);
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) {
        CLI::Option* const parsed = option.value.empty()
                                      ? app.add_flag(option.names, option.help)->disable_flag_override()
                                      : add_valued(app, option);
        m_options.emplace_back(parsed, &option);
      }
    }
    for (const Subcommand& child : command.children) {
      declare(*app.add_subcommand(child.name, child.summary), child);
    }
  }

  static CLI::Option* add_valued(CLI::App& app, const Option& option) {
    CLI::Option* const parsed = app.add_option(option.names, CLI::callback_t(), option.help)->take_all();
    return parsed->get_positional() && option.repeat == Repeat::many
             ? parsed->expected(0, -1)->allow_extra_args()
             : parsed;
  }

  Result<> check_leftovers(const CLI::App& app) const {
    Strings leftovers = app.remaining();
    std::erase(leftovers, "--");
    if (leftovers.empty()) {
      return {};
    }
    const Subcommand& command = *m_commands.at(&app);
    const std::string word = leftovers.front().substr(0, leftovers.front().find('='));
    Strings known;
    if (!word.starts_with('-')) {
      std::ranges::transform(command.children, std::back_inserter(known), &Subcommand::name);
      return known.empty() ? bad_input("'{}' is one argument too many; several models go in a suite, and a "
                                       "value with spaces in quotes",
                                       leftovers.front())
                           : bad_input("there is no command '{}'{}", word, suggest(word, known));
    }
    for (const CLI::Option* option : app.get_options()) {
      known.push_back(option->get_name());
    }
    if (word.starts_with("--iree-") && has(known, "--flag")) {
      return bad_input("{} is a flag of the compiler; write --flag={}", word, leftovers.front());
    }
    const auto near = nearest_name(word, known);
    return bad_input("{} has no option {}{}", command.name, word,
                     near ? did_you_mean(*near) : "; see --help");
  }

  CLI::App m_app;
  std::map<const CLI::App*, const Subcommand*> m_commands;
  std::vector<std::pair<const CLI::Option*, const Option*>> m_options;
};

} // namespace

Result<ExitCode> dispatch(const Subcommand& program, const Strings& arguments, Console& console) {
  return Parser(program).run(arguments, console);
}

} // namespace paceline
