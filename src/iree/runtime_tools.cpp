#include "iree/runtime_tools.hpp"

namespace paceline {

ToolAbilities parse_help(const ProcessResult& help) {
  ToolAbilities abilities;
  for (std::string_view line : split_lines(help.out)) {
    // A flag is listed as "--name=default", "# --name=..." or "[--name=...]". Others are only mentioned.
    if (const auto bracketed = split_once(line, " [--"); bracketed && !line.starts_with('#')) {
      line = bracketed->second;
    } else if (line.starts_with("--") || (line.starts_with("# --") && !contains(line.substr(2), " "))) {
      line.remove_prefix(line.find("--") + 2);
    } else {
      continue;
    }
    abilities.flags.emplace(line.substr(0, line.find_first_of("=] ")));
  }
  if (abilities.knows("batch_size")) {
    abilities.flags.emplace("time_unit"); // which the benchmark tool takes but does not list
  }
  return abilities;
}

bool has_console_zones(std::string_view text) {
  return contains(text, " ► ");
}

Strings parse_driver_list(std::string_view text) {
  Strings names;
  for (const std::string_view line : split_lines(text)) {
    if (const auto entry = split_once(line, ": "); entry && !line.starts_with('#')) {
      names.emplace_back(trim(entry->first));
    }
  }
  return names;
}

std::optional<std::string> profiling_mode_of(std::string_view driver) {
  if (driver.starts_with("local")) {
    return "host-execution";
  }
  if (driver == "amdgpu") {
    return "dispatch-events,executable-metadata";
  }
  return driver == "vulkan" ? std::optional("dispatch-events") : std::nullopt;
}

std::vector<std::optional<TensorType>> parse_result_types(std::string_view text) {
  // A scalar is "result[0]: i32=4". A tensor is "result[0]: hal.buffer_view", and then a line "2xf32=...".
  std::vector<std::optional<TensorType>> types;
  const auto lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (const auto result = split_once(lines[i], "]: "); result && lines[i].starts_with("result[")) {
      const std::string_view value =
        result->second == "hal.buffer_view" && i + 1 < lines.size() ? lines[i + 1] : result->second;
      const auto type = parse_tensor_type(value.substr(0, value.find('=')));
      types.push_back(type ? std::optional(*type) : std::nullopt);
    }
  }
  return types;
}

std::optional<std::uint64_t> parse_peak_device_bytes(std::string_view text) {
  constexpr std::string_view k_label = "DEVICE_LOCAL:";
  std::optional<std::uint64_t> sum;
  for (auto row = split_once(text, k_label); row; row = split_once(row->second, k_label)) {
    const auto figure = split_once(row->second, "B peak");
    const auto peak = figure ? parse_number<std::uint64_t>(trim(figure->first)) : std::nullopt;
    if (!peak) {
      return std::nullopt;
    }
    sum = sum.value_or(0) + *peak;
  }
  return sum;
}

} // namespace paceline
