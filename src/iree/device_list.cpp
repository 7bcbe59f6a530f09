#include "iree/device_list.hpp"

namespace paceline {

std::vector<ListedDevice> parse_device_dump(std::string_view text) {
  std::vector<ListedDevice> devices;
  for (const std::string_view line : split_lines(text)) {
    const auto [key, value] = split_once(line, ": ").value_or(std::pair("", ""));
    if (line.starts_with("# --device=")) {
      devices.push_back({std::string(line.substr(line.find('=') + 1))});
    } else if (devices.empty()) {
      continue;
    } else if (line.starts_with("#   ") && devices.back().name.empty()) {
      devices.back().name = trim(line.substr(1));
    } else if (key == "name" || key == "driver_info") {
      (key == "name" ? devices.back().name : devices.back().driver_version) = trim(value);
    }
  }
  return devices;
}

std::optional<ListedDevice> device_meant_by(std::string_view uri, const std::vector<ListedDevice>& devices) {
  uri = uri.substr(0, uri.find('?'));
  if (const auto named = std::ranges::find(devices, uri, &ListedDevice::uri); named != devices.end()) {
    return *named;
  }
  const std::string_view path = split_once(uri, "://").value_or(std::pair("", "")).second;
  const std::size_t number = path.empty() ? 0 : parse_number<std::size_t>(path).value_or(devices.size());
  return number < devices.size() ? std::optional(devices[number]) : std::nullopt;
}

} // namespace paceline
