#pragma once

#include "base/result.hpp"
#include "base/text.hpp"

#include <array>
#include <optional>

namespace paceline {

// Worst first.
enum class SanitizerClass : std::uint8_t {
  error,        // a memory error, a race or undefined behaviour
  leak,         // allocated by the program
  library_leak, // allocated inside a shared library, such as a driver
  setup,        // the sanitizer did not work, so the run says nothing
};

constexpr auto enum_names(SanitizerClass /*tag*/) {
  return std::array{"sanitizer-error", "leak", "library-leak", "sanitizer-setup"};
}

struct SanitizerFinding {
  SanitizerClass kind = SanitizerClass::error;
  std::string what;  // "heap-buffer-overflow"
  std::string stack; // its top frames, without the allocator's and without addresses
  std::uint64_t count = 1;
};

// The reports of ASan, LSan, UBSan and TSan in a process's stderr, worst first. Those with one stack count as
// one.
std::vector<SanitizerFinding> find_sanitizer_reports(std::string_view err);

// There must be at least one finding.
Error sanitizer_error(const std::vector<SanitizerFinding>& findings, std::string_view tool);

} // namespace paceline
