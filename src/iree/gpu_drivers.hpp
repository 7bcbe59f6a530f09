#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace paceline {

// What sets one of IREE's drivers for GPUs apart from the others.
struct GpuDriver {
  std::string_view name;
  std::string_view kernel_module; // gives the driver version if the device does not report it
  bool follows_mpi_rank = false;  // the MPI rank selects the default GPU
  bool hides_devices = false;     // some working devices may be missing from its list
};

inline constexpr auto k_gpu_drivers = std::to_array<GpuDriver>({
  {.name = "cuda", .kernel_module = "nvidia", .follows_mpi_rank = true},
  {.name = "hip", .kernel_module = "amdgpu"},
  {.name = "amdgpu", .kernel_module = "amdgpu"},
  {.name = "vulkan", .hides_devices = true},
});

// An unknown driver gives an entry with an empty name.
inline GpuDriver gpu_driver_named(std::string_view name) {
  const auto* const known = std::ranges::find(k_gpu_drivers, name, &GpuDriver::name);
  return known != k_gpu_drivers.end() ? *known : GpuDriver{.hides_devices = true};
}

} // namespace paceline
