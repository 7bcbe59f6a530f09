#include "plan/case.hpp"

#include "base/process/architecture.hpp"
#include "device/machine.hpp"
#include "iree/device_list.hpp"

namespace paceline {

std::string Case::id() const {
  return !own_id.empty() ? own_id : fmt::format("{}/{}/{}", model.name, target, device.name);
}

std::size_t count_gates(const std::vector<Case>& cases) {
  std::size_t gates = 0;
  for (const Case& spec : cases) {
    gates +=
      static_cast<std::size_t>(std::ranges::count_if(spec.limits, std::not_fn(is_exact), &Limit::metric));
  }
  return std::max<std::size_t>(gates, 1);
}

bool passes_filters(const Strings& globs, std::string_view id) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_match(glob, id); });
}

std::string_view driver_name(const DeviceSpec& device) {
  return split_device_uri(device.driver).driver;
}

bool has_foreign_cpu(const DeviceSpec& device) {
  return !Machine(device.transport).is_this_host() ||
         (!device.arch.empty() && device.arch != host_architecture());
}

bool has_workers(const DeviceSpec& device) {
  return driver_name(device) == "local-task";
}

bool is_cpu(const DeviceSpec& device) {
  return driver_name(device).starts_with("local");
}

} // namespace paceline
