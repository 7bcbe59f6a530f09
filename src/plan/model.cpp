#include "plan/model.hpp"

#include "plan/hub.hpp"

namespace paceline {

bool is_url(std::string_view location) {
  return location.starts_with("https://") || location.starts_with("http://") || is_on_hub(location);
}

fs::path file_name_of(std::string_view location) {
  return fs::path(is_url(location) ? location.substr(0, location.find_first_of("?#")) : location).filename();
}

std::string resolve_location(std::string_view location, const fs::path& base) {
  if (const auto home = get_env("HOME"); home && location.starts_with("~/")) {
    return absolute_path(location.substr(2), *home).string();
  }
  return is_url(location) || location.starts_with(k_generated_folder)
           ? std::string(location)
           : absolute_path(location, base).string();
}

bool is_module(std::string_view location) {
  return !is_repository(location) && ending_of(file_name_of(location)) == ".vmfb";
}

bool is_compiled(const Model& model) {
  return is_module(model.source);
}

bool is_checked(const Model& model) {
  return !model.expected.empty() || model.reference.is_set() || has_expected(model.sequence);
}

Result<>
for_each_location(Model& model,
                  const std::function<Result<>(std::string_view role, std::string& location)>& visit) {
  TRY(visit("source", model.source));
  std::vector<Value*> inputs = inputs_in(model.sequence);
  std::vector<Value*> expected = expected_in(model.sequence);
  std::ranges::transform(model.inputs, std::back_inserter(inputs), [](Value& value) { return &value; });
  std::ranges::transform(model.expected, std::back_inserter(expected), [](Value& value) { return &value; });
  for (const auto& [role, values] : {std::pair("input", inputs), {"expected output", expected}}) {
    for (Value* value : values) {
      if (value->names_file()) {
        TRY(visit(role, value->body));
      }
    }
  }
  for (Parameters& parameters : model.parameters) {
    TRY(visit("parameter file", parameters.location));
  }
  for (std::string& module : model.modules) {
    TRY(visit("module", module));
  }
  return {};
}

std::string setting_name(const Model& model, std::string_view key, std::string_view option) {
  return model.place.empty() ? std::string(option) : fmt::format("`{}`", key);
}

} // namespace paceline
