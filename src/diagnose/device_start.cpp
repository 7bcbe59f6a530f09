#include "diagnose/device_start.hpp"

#include "diagnose/signature.hpp"

namespace paceline {
namespace {

constexpr std::string_view k_lacks_driver =
  "this host or runtime lacks the driver; `paceline doctor` lists the drivers and devices";
constexpr std::string_view k_lacks_device = "this host lacks the device";
constexpr std::string_view k_does_not_start =
  "the GPU's driver is there and does not start; see what nvidia-smi, rocminfo or vulkaninfo says";
constexpr std::string_view k_is_busy = "the GPU is busy with another process; wait for that, or end it";

// IREE's own status code says little about the errors of a vendor's library. The first that matches counts.
constexpr auto k_vendor_errors = std::to_array<Marker>({
  {"CUDA_ERROR_NO_DEVICE", ErrorKind::unsupported, k_lacks_device},
  {"hipErrorNoDevice", ErrorKind::unsupported, k_lacks_device},
  {"allocations must be >0 bytes", ErrorKind::unsupported, k_lacks_device}, // for a list of no GPUs
  // Vulkan's loader says this if it has drivers, and none of them finds a GPU.
  {"VK_ERROR_INITIALIZATION_FAILED; vkEnumeratePhysicalDevices", ErrorKind::unsupported, k_lacks_device},
  {"[vkEnumeratePhysicalDevices] VK_ERROR_INITIALIZATION_FAILED", ErrorKind::unsupported, k_lacks_device},
  {"CUDA_ERROR_STUB_LIBRARY", ErrorKind::unsupported, k_lacks_driver},
  {"VK_ERROR_INCOMPATIBLE_DRIVER", ErrorKind::unsupported, k_lacks_driver},
  {"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", ErrorKind::unavailable,
   "the GPU's library and its kernel module differ, as after an update; reboot the machine"},
  {"CUDA_ERROR_DEVICE_UNAVAILABLE", ErrorKind::unavailable, k_is_busy},
  {"CUDA_ERROR_OUT_OF_MEMORY", ErrorKind::unavailable, k_is_busy},
  {"hipErrorOutOfMemory", ErrorKind::unavailable, k_is_busy},
  {"CUDA error '", ErrorKind::unavailable, k_does_not_start},
  {"HIP driver error '", ErrorKind::unavailable, k_does_not_start},
  {"HSA_STATUS_ERROR", ErrorKind::unavailable, k_does_not_start},
  {"VK_ERROR_", ErrorKind::unavailable, k_does_not_start},
  {"symbol '", ErrorKind::unavailable, "the GPU's library is too old for this runtime; update its driver"},
});

} // namespace

std::optional<Marker> why_device_did_not_start(const ProcessResult& process) {
  const auto says = [&](std::string_view text) {
    return contains(process.err, text) || contains(process.out, text);
  };
  const bool was_driver = says("# Enumerated devices for driver") || says("; creating driver for device");
  const auto status = find_status(process);
  if (!status || (!was_driver && !says("; creating device '"))) {
    return std::nullopt;
  }
  for (const Marker& marker : k_vendor_errors) {
    if (contains(status->details, marker.text)) {
      return marker;
    }
  }
  const bool is_missing = status->code == "NOT_FOUND" || status->code == "UNAVAILABLE";
  if (!is_missing || contains(status->details, "; cpu_ids[")) {
    return std::nullopt;
  }
  const bool lacks_driver = was_driver || contains(status->details, " library ");
  return Marker{"", ErrorKind::unsupported, lacks_driver ? k_lacks_driver : k_lacks_device};
}

} // namespace paceline
