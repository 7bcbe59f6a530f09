#pragma once

#include <cstdint>
#include <string>

namespace paceline {

// What a device really is. What it does not tell is empty.
struct DeviceIdentity {
  std::string name; // of the GPU, or else of the CPU
  std::string cpu;
  std::uint64_t cores = 0;
  std::string arch;
  std::string governor;
  std::string driver_version;
};

} // namespace paceline
