#pragma once

#include "base/process/process.hpp"
#include "iree/flags/flag_list.hpp"

namespace paceline {

struct ListedDevice {
  std::string uri;
  std::string name;
  std::string driver_version;
  std::string architecture; // such as gfx942; only HIP reports it
};

struct DeviceUri {
  std::string_view driver;
  std::string_view path;
};

// IREE takes both cuda://1 and cuda:1.
DeviceUri split_device_uri(std::string_view uri);

// The flags that configure `driver`. They must precede --dump_devices, which acts as soon as it is parsed.
FlagList driver_flags_among(const FlagList& flags, std::string_view driver);

// From the output of --dump_devices=DRIVER.
std::vector<ListedDevice> parse_device_dump(std::string_view text);

// The variables by which MPI tells a process its rank. The first that is set counts.
inline constexpr std::array k_mpi_rank_variables{"PMI_RANK", "OMPI_COMM_WORLD_LOCAL_RANK"};

// The number of the GPU that a URI without a path means, in a process with these flags and variables.
std::size_t default_device_index(std::string_view driver, const FlagList& flags, const Environment& env);

// Resolves the URIs in `driver` against `devices`, by path, index or default. Several GPUs are merged into
// one entry with their names joined. Nothing if any of them is not listed.
std::optional<ListedDevice> device_meant_by(std::string_view driver, const std::vector<ListedDevice>& devices,
                                            std::size_t default_index = 0);

} // namespace paceline
