#include "plan/case.hpp"

namespace paceline {

std::string Case::id() const {
  return !own_id.empty() ? own_id : fmt::format("{}/{}/{}", model.name, target, device.name);
}

bool passes_filters(const Strings& globs, std::string_view id) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_match(glob, id); });
}

std::string_view driver_name(const DeviceSpec& device) {
  return std::string_view(device.driver).substr(0, device.driver.find_first_of(":?"));
}

bool is_cpu(const DeviceSpec& device) {
  return driver_name(device).starts_with("local");
}

} // namespace paceline
