#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace paceline {

// What sets one of IREE's drivers for GPUs apart from the others.
struct GpuDriver {
  std::string_view name;
  std::string_view kernel_module; // whose version is the driver's, unless the device tells it
  std::string_view own_memory;    // what it holds whatever the model, and counts with the model's memory
  bool follows_mpi_rank = false;  // for its default GPU
};

inline constexpr auto k_gpu_drivers = std::to_array<GpuDriver>({
  {.name = "cuda", .kernel_module = "nvidia", .follows_mpi_rank = true},
  {.name = "hip", .kernel_module = "amdgpu", .own_memory = "a staging buffer of 134 MB for each GPU"},
  {.name = "amdgpu", .kernel_module = "amdgpu"},
  {.name = "vulkan", .own_memory = "slabs of 67 MB, from IREE 3.12 on"},
});

// For any other driver, one of which nothing is known.
inline GpuDriver gpu_driver_named(std::string_view name) {
  const auto* const known = std::ranges::find(k_gpu_drivers, name, &GpuDriver::name);
  return known != k_gpu_drivers.end() ? *known : GpuDriver();
}

} // namespace paceline
