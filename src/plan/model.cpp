#include "plan/model.hpp"

namespace paceline {

bool is_url(std::string_view location) {
  return location.starts_with("https://") || location.starts_with("http://") || location.starts_with("hf://");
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
  return ending_of(file_name_of(location)) == ".vmfb";
}

bool is_compiled(const Model& model) {
  return is_module(model.source);
}

Result<>
for_each_location(Model& model,
                  const std::function<Result<>(std::string_view role, std::string& location)>& visit) {
  TRY(visit("source", model.source));
  for (const auto& [role, values] :
       {std::pair("input", &model.inputs), {"expected output", &model.expected}}) {
    for (Value& value : *values) {
      if (value.names_file()) {
        TRY(visit(role, value.body));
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
