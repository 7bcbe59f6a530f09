#pragma once

#include "base/result.hpp"
#include "base/text.hpp"

namespace paceline {

enum class KernelKind : std::uint8_t { matmul, conv, reduction, elementwise, data_movement, other };

constexpr auto enum_names(KernelKind /*tag*/) {
  return std::array{"matmul", "conv", "reduction", "elementwise", "data movement", "other"};
}

// What can be read from a name such as main_dispatch_3_matmul_64x32x128_f32.
struct KernelName {
  std::string function;                // "main", without any "$async"; empty unless it is a dispatch
  std::optional<std::uint64_t> number; // 3, which shifts whenever anything earlier in the program changes
  std::string description;             // "matmul_64x32x128_f32"
  KernelKind kind = KernelKind::other;
  std::vector<std::uint64_t> sizes; // sorted and without ones; 0 for a dynamic one
};

KernelName parse_kernel_name(std::string_view name);

// A user's name for the kernels that match a glob.
struct Tag {
  std::string name;
  std::string glob;
};

// "NAME=GLOB".
Result<Tag> parse_tag(std::string_view text);

// The first of `tags` that matches, else the kernel's kind.
std::string tag_of(std::string_view kernel, const std::vector<Tag>& tags);

inline constexpr const char* k_overhead_tag = "runtime overhead";

} // namespace paceline
