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

// The sanitizer options in our environment that name a suppression file, with that path made absolute.
Environment sanitizer_options();

bool is_sanitized_build(const fs::path& program);

} // namespace paceline
