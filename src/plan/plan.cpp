#include "plan/plan.hpp"

namespace paceline {

Quantity quantity_of(Metric metric) {
  switch (metric) {
  case Metric::compile_memory:
  case Metric::module_size:
    return Quantity::bytes;
  case Metric::dispatch_count:
    return Quantity::count;
  case Metric::latency:
  case Metric::kernel_time:
  case Metric::compile_time:
    break;
  }
  return Quantity::time;
}

bool is_exact(Metric metric) {
  return metric == Metric::module_size || metric == Metric::dispatch_count;
}

std::string format_metric(Metric metric, double value) {
  if (quantity_of(metric) == Quantity::time) {
    return format_duration(from_ns(value));
  }
  return quantity_of(metric) == Quantity::bytes ? format_size(static_cast<std::uint64_t>(value))
                                                : fmt::format("{:.0f}", value);
}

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

std::string Case::id() const {
  return !own_id.empty() ? own_id : fmt::format("{}/{}/{}", model.name, target, device.name);
}

bool passes_filters(const Strings& globs, std::string_view id) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_match(glob, id); });
}

bool is_compiled(const Model& model) {
  return file_name_of(model.source).extension() == ".vmfb";
}

bool is_onnx(const Model& model) {
  return file_name_of(model.source).extension() == ".onnx";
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

std::string_view driver_name(const DeviceSpec& device) {
  return std::string_view(device.driver).substr(0, device.driver.find_first_of(":?"));
}

bool is_cpu(const DeviceSpec& device) {
  return driver_name(device).starts_with("local");
}

std::string setting_name(const Model& model, std::string_view key, std::string_view option) {
  return model.place.empty() ? std::string(option) : fmt::format("`{}`", key);
}

} // namespace paceline
