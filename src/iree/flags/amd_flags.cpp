#include "iree/flags/amd_flags.hpp"

#include <fmt/format.h>

namespace paceline {
namespace {

constexpr std::string_view k_older = "iree-hip-";
constexpr std::string_view k_newer = "iree-rocm-";

bool is_in_help(std::string_view help, const Flag& flag) {
  return contains(help, fmt::format("  --{}=", flag.name())) ||
         contains(help, fmt::format("  --{} ", flag.name()));
}

} // namespace

bool is_amd_flag(const Flag& flag) {
  return flag.name().starts_with(k_older) || flag.name().starts_with(k_newer);
}

Flag spelt_as_in(std::string_view compiler_help, const Flag& flag) {
  if (!is_amd_flag(flag) || is_in_help(compiler_help, flag)) {
    return flag;
  }
  const auto [given, other] =
    flag.name().starts_with(k_older) ? std::pair(k_older, k_newer) : std::pair(k_newer, k_older);
  std::string text = flag.text();
  const Flag respelt(text.replace(text.find(given), given.size(), other));
  return is_in_help(compiler_help, respelt) ? respelt : flag;
}

bool leaves_amd_gpu_open(const FlagList& flags) {
  const auto is_for_amd = [](const Flag& flag) {
    return flag.name().starts_with("iree-hal-target-") &&
           std::ranges::any_of(split_words(flag.value(), ",=[]"),
                               [](std::string_view word) { return word == "hip" || word == "rocm"; });
  };
  return std::ranges::any_of(flags, is_for_amd) && !flags.value("iree-hip-target") &&
         !flags.value("iree-rocm-target");
}

FlagList flags_for_amd_gpu(std::string_view architecture) {
  return {fmt::format("--iree-rocm-target={}", architecture)};
}

} // namespace paceline
