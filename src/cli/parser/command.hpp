#pragma once

// Commands are described as data, so that only parser.cpp needs the heavy header of the parsing library.

#include "app/command_line.hpp"
#include "base/enum.hpp"
#include "cli/console.hpp"
#include "record/outcome.hpp"

namespace paceline {

// Takes one occurrence of an option.
using Setter = std::function<Result<>(const std::string& text)>;

enum class Repeat : std::uint8_t { once, many };

struct Option {
  std::string names; // "--out", "-j,--jobs", or a bare word for an argument
  std::string value; // its name in the help; empty for a switch
  std::string help;
  Setter set;
  Repeat repeat = Repeat::once;
  Scope scope = Scope::none;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Subcommand {
  std::string name;
  std::string summary;
  Strings examples;
  std::vector<OptionGroup> groups;
  std::function<Result<ExitCode>(Console&)> run; // empty if it only holds further commands
  std::vector<Subcommand> children;
  CommandLine* given = nullptr; // filled in for a command that makes a record, whose options all need a scope
};

// Gives that scope to each of the group's options that has none.
OptionGroup scoped(Scope scope, OptionGroup group);

// The group with just these of its options.
OptionGroup only(OptionGroup group, const Strings& names);

std::string program_version();

// Parses the arguments and runs the command that they name.
Result<ExitCode> dispatch(const Subcommand& program, const Strings& arguments, Console& console);

// Setters. The field must outlive the command.
Setter set_text(std::string& field);
Setter add_text(Strings& field);
Setter set_true(bool& field);

template <typename Field, typename Parse>
Setter set_parsed(Field& field, Parse parse) {
  return [&field, parse](const std::string& text) -> Result<> {
    field = TRY(parse(text));
    return {};
  };
}

template <typename Field>
Setter set_to(Field& field, Field value) {
  return set_parsed(field, [value](const std::string& /*text*/) { return Result<Field>(value); });
}

template <NamedEnum E>
Result<E> parse_choice(std::string_view text) {
  const auto value = parse_enum<E>(text);
  return value ? Result<E>(*value) : bad_input("'{}' is not one of {}", text, join(names_of<E>(), ", "));
}

Result<std::uint64_t> parse_count(std::string_view text);
Result<std::uint64_t> parse_positive_count(std::string_view text);
Result<double> parse_amount(std::string_view text); // a real number, 0 or more
Result<Duration> parse_positive_duration(std::string_view text);

} // namespace paceline
