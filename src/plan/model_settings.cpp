#include "plan/model_settings.hpp"

namespace paceline {
namespace {

Result<Value> parse_located(std::string_view text, const fs::path& base) {
  Value value = TRY(parse_value(text));
  if (value.names_file()) {
    value.body = resolve_location(value.body, base);
  }
  return value;
}

Result<> replace_values(std::vector<Value>& values, const Strings& texts, const fs::path& base,
                        const auto& parse) {
  if (!texts.empty()) {
    values.clear();
  }
  for (const std::string& text : texts) {
    values.push_back(TRY(parse(text, base)));
  }
  return {};
}

} // namespace

Result<Value> parse_input(std::string_view text, const fs::path& base) {
  Value value = TRY(parse_located(text, base));
  if (value.form == ValueForm::ignored) {
    return bad_input("(ignored) is for expected outputs; an input needs a value, such as 4xf32=random");
  }
  if (!value.slice.empty()) {
    return bad_input("a slice is for expected outputs; give an input whole");
  }
  return value;
}

Result<Value> parse_expected(std::string_view text, const fs::path& base) {
  Value value = TRY(parse_located(text, base));
  if (value.form == ValueForm::random || value.form == ValueForm::null) {
    return bad_input("'{}' is for inputs; an expected output is a literal, a file or (ignored)", text);
  }
  return value;
}

Parameters parse_parameters(std::string_view text, const fs::path& base) {
  const auto scoped = split_once(text, "=");
  if (!scoped || contains(scoped->first, "/")) {
    return {"", resolve_location(text, base)};
  }
  return {std::string(scoped->first), resolve_location(scoped->second, base)};
}

Result<Items> parse_items(std::string_view text) {
  const auto [number, unit] = split_once(trim(text), " ").value_or(std::pair(trim(text), "items"));
  const std::uint64_t count = parse_number<std::uint32_t>(number).value_or(0);
  if (count == 0 || has_control_character(unit)) {
    return bad_input(R"('{}' is not a count of items; write it like "32 tokens")",
                     shorten(printable(text), 60));
  }
  return Items{count, std::string(trim(unit))};
}

std::string resolve_python(std::string_view text, const fs::path& base) {
  const std::string path = resolve_location(text, base);
  return contains(text, "/") || is_folder(path) ? path : std::string(text);
}

Result<> adopt_run_flags(Model& model, FlagList& run_flags, const fs::path& base) {
  for (const std::string& function : run_flags.take_all("function")) {
    model.function = function;
  }
  TRY(replace_values(model.inputs, run_flags.take_all("input"), base, parse_input));
  TRY(replace_values(model.expected, run_flags.take_all("expected_output"), base, parse_expected));
  for (const std::string& text : run_flags.take_all("parameters")) {
    model.parameters.push_back(parse_parameters(text, base));
  }
  return {};
}

Result<> check_name(std::string_view name) {
  if (name.empty() || contains(name, "/") || name != printable(name) ||
      name.find_first_of("\n\t") != std::string_view::npos) {
    return bad_input("'{}' cannot be a name; a name is not empty and holds no '/' and no control character",
                     printable(name));
  }
  return {};
}

Result<> check_tolerance(const Tolerance& tolerance) {
  if (tolerance.cosine.value_or(0) >= 0.5) {
    return bad_input("cosine is the distance allowed, 1 - similarity; for a similarity of 0.9999 write 1e-4");
  }
  return {};
}

} // namespace paceline
