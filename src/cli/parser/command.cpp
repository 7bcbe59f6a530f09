#include "cli/parser/command.hpp"

#include <cmath>

namespace paceline {

OptionGroup scoped(Scope scope, OptionGroup group) {
  for (Option& option : group.options) {
    if (option.scope == Scope::none) {
      option.scope = scope;
    }
  }
  return group;
}

OptionGroup only(OptionGroup group, const Strings& names) {
  std::erase_if(group.options, [&](const Option& option) { return !has(names, option.names); });
  return group;
}

Setter set_text(std::string& field) {
  return set_parsed(field, [](const std::string& text) { return Result<std::string>(text); });
}

Setter add_text(Strings& field) {
  return [&field](const std::string& text) {
    field.push_back(text);
    return Result<>();
  };
}

Setter set_true(bool& field) {
  return set_to(field, true);
}

Result<std::uint64_t> parse_count(std::string_view text) {
  // Counts are written to JSON, whose readers keep 53 bits.
  const auto count = parse_number<std::uint64_t>(text);
  if (!count || *count >= std::uint64_t{1} << 53U) {
    return bad_input("'{}' is not a whole number from 0 to 2^53", text);
  }
  return *count;
}

Result<std::uint64_t> parse_positive_count(std::string_view text) {
  const std::uint64_t count = parse_count(text).value_or(0);
  return count > 0 ? Result<std::uint64_t>(count) : bad_input("'{}' is not a whole number, 1 or more", text);
}

Result<double> parse_amount(std::string_view text) {
  const double amount = parse_number<double>(text).value_or(-1);
  return std::isfinite(amount) && amount >= 0 ? Result<double>(amount)
                                              : bad_input("'{}' is not a number, 0 or more", text);
}

// Timeouts and budgets are counted in seconds everywhere else, so a bare number is taken as seconds.
Result<Duration> parse_positive_duration(std::string_view text) {
  const Duration duration =
    TRY(parse_duration(parse_number<double>(text) ? fmt::format("{}s", text) : std::string(text)));
  return duration > 0s ? Result<Duration>(duration) : bad_input("'{}' must be longer than 0", text);
}

} // namespace paceline
