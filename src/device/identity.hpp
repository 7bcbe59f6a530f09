#pragma once

#include <cstdint>
#include <string>

namespace paceline {

// The hardware behind a device. Fields that the device does not report are empty.
struct DeviceIdentity {
  std::string name; // of the GPU, or else of the CPU
  std::string cpu;
  std::uint64_t cores = 0;
  std::string arch;
  std::string governor;
  std::string driver_version;
};

} // namespace paceline
