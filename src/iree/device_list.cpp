#include "iree/device_list.hpp"

#include "iree/gpu_drivers.hpp"
#include "iree/invocation.hpp"

namespace paceline {
namespace {

// Removes amdgpu's first entry, which stands for all its GPUs, and the " (Node N)" suffix of each name.
void tidy_amdgpu_list(std::vector<ListedDevice>& devices) {
  std::erase_if(devices, [](const ListedDevice& device) { return device.uri == "amdgpu://"; });
  for (ListedDevice& device : devices) {
    if (device.uri.starts_with("amdgpu://")) {
      device.name = device.name.substr(0, device.name.rfind(" (Node "));
    }
  }
}

// The indices in `devices` that a URI names. An unlisted device gets an index past the end.
std::vector<std::size_t> positions_of(std::string_view uri, const std::vector<ListedDevice>& devices,
                                      std::size_t default_index) {
  const auto [driver, path] = split_device_uri(uri);
  std::vector<std::size_t> positions;
  for (const std::string_view part : split_words(path, ",")) {
    const auto named = std::ranges::find(devices, fmt::format("{}://{}", driver, part), &ListedDevice::uri);
    const auto position = static_cast<std::size_t>(named - devices.begin());
    positions.push_back(named != devices.end() ? position
                                               : parse_number<std::size_t>(part).value_or(position));
  }
  if (positions.empty() && driver == "amdgpu") { // amdgpu uses all visible GPUs by default
    while (positions.size() < devices.size()) {
      positions.push_back(positions.size());
    }
  }
  return positions.empty() ? std::vector{default_index} : positions;
}

} // namespace

DeviceUri split_device_uri(std::string_view uri) {
  uri = uri.substr(0, uri.find('?'));
  const std::string_view driver = uri.substr(0, uri.find_first_of(":,"));
  const std::string_view rest = uri.substr(driver.size());
  if (!rest.starts_with(':')) {
    return {driver, ""};
  }
  return {driver, rest.substr(rest.starts_with("://") ? 3 : 1)};
}

FlagList driver_flags_among(const FlagList& flags, std::string_view driver) {
  const std::string prefix = replace_all(driver, "-", "_") + "_";
  return flags.only([&](const Flag& flag) { return flag.name().starts_with(prefix); });
}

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
    } else if (key == "- gpu-arch-name") { // gfx942:sramecc+:xnack-
      devices.back().architecture = trim(value.substr(0, value.find(':')));
    }
  }
  tidy_amdgpu_list(devices);
  return devices;
}

std::size_t default_device_index(std::string_view driver, const FlagList& flags, const Environment& env) {
  const std::string flag = fmt::format("{}_default_index", driver);
  const std::string from_mpi = flags.value(flag + "_from_mpi").value_or("");
  if (gpu_driver_named(driver).follows_mpi_rank && from_mpi != "false" && from_mpi != "0") {
    for (const char* variable : k_mpi_rank_variables) {
      if (const auto rank = parse_number<std::size_t>(env.contains(variable) ? env.at(variable) : "")) {
        return *rank;
      }
    }
  }
  return parse_number<std::size_t>(flags.value(flag).value_or("")).value_or(0);
}

std::optional<ListedDevice> device_meant_by(std::string_view driver, const std::vector<ListedDevice>& devices,
                                            std::size_t default_index) {
  const std::string_view listed_driver = split_device_uri(driver).driver; // the first, if there are several
  std::optional<ListedDevice> all;
  std::vector<std::size_t> seen;
  for (const std::string& uri : device_uris(driver)) {
    if (split_device_uri(uri).driver != listed_driver) {
      continue;
    }
    for (const std::size_t position : positions_of(uri, devices, default_index)) {
      if (position >= devices.size()) {
        return std::nullopt;
      }
      const ListedDevice& one = devices[position];
      if (!all) {
        all = one;
      } else if (!has(seen, position)) {
        all->name += " + " + one.name;
        all->architecture = all->architecture == one.architecture ? one.architecture : "";
      }
      seen.push_back(position);
    }
  }
  return all;
}

} // namespace paceline
