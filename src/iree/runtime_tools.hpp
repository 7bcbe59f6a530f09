#pragma once

// What iree-run-module and iree-benchmark-module print.

#include "base/process/process.hpp"
#include "tensor/tensor.hpp"

#include <set>

namespace paceline {

// What a tool can do, going by its --help. Version numbers say too little about a source build.
struct ToolAbilities {
  std::set<std::string, std::less<>> flags;

  bool knows(std::string_view flag_name) const { return flags.contains(flag_name); }
  bool tells_nan_from_number() const { return knows("expected_rtol"); } // added in the same change
  bool has_native_profile() const { return knows("device_profiling_output"); }
};

struct RuntimeAbilities {
  ToolAbilities run_module;
  ToolAbilities benchmark_module;
};

ToolAbilities parse_help(const ProcessResult& help);

// Whether this is the stderr of a tool that was built with console tracing.
bool has_console_zones(std::string_view text);

// The names in the output of --list_drivers.
Strings parse_driver_list(std::string_view text);

// The kind of native profile events that times kernels on this driver, if it has one.
std::optional<std::string> profiling_mode_of(std::string_view driver);

// The type of each result in the printed output of iree-run-module. Nothing for one that is not a tensor.
std::vector<std::optional<TensorType>> parse_result_types(std::string_view text);

// The most bytes that the device's allocator held, from the output of --print_statistics. The peaks of
// several devices are added up.
std::optional<std::uint64_t> parse_peak_device_bytes(std::string_view text);

} // namespace paceline
