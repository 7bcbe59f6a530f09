#pragma once

#include "base/process/process.hpp"
#include "cache/store.hpp"

namespace paceline {

// Running a stock runtime under a sanitizer.

enum class Sanitizer : std::uint8_t { address, leak };

constexpr auto enum_names(Sanitizer /*tag*/) {
  return std::array{"address", "leak"};
}

// The libraries for LD_PRELOAD, in order: the sanitizer's, and one that keeps drivers loaded.
Result<std::vector<fs::path>> libraries_to_preload(Sanitizer sanitizer, Store& cache);

// Our own sanitizer options, with their suppression files named so that any working folder finds them.
Environment sanitizer_options();

bool is_sanitized_build(const fs::path& program);

} // namespace paceline
