#pragma once

#include "base/enum.hpp"
#include "plan/case.hpp"

#include <set>

namespace paceline {

// A config of iree-test-suites: flags, and lists of the cases that are skipped or expected to fail.

enum class CaseList : std::uint8_t { skip_compile, skip_run, compile_failures, run_failures };

constexpr auto enum_names(CaseList /*tag*/) {
  return std::array{"skip_compile_tests", "skip_run_tests", "expected_compile_failures",
                    "expected_run_failures"};
}

using CaseLists = std::set<CaseList>;

struct ConformanceConfig {
  fs::path file;
  Strings compile_flags;
  Strings run_flags;
  std::map<std::string, CaseLists> listed;       // by the case's path below the suite's root
  std::map<std::string, std::string> signatures; // of expected failures, from the file beside the config

  std::string name() const { return file.stem().string(); }
  bool lists(const std::string& case_name, CaseList list) const;
};

Result<ConformanceConfig> parse_conformance_config(std::string_view text, const fs::path& file);
Result<ConformanceConfig> read_conformance_config(const fs::path& file);

// Not a .json file, which a glob for configs would pick up.
fs::path signatures_file_of(const fs::path& config_file);

// The folder that the config's lists start from: `folder`, unless they fit a folder above it.
fs::path suite_root(const ConformanceConfig& config, const fs::path& folder);

// Edits `text` so that each case in `wanted` is in exactly its given lists. Order, layout and comments are
// kept.
Result<std::string> with_lists(std::string text, const std::map<std::string, CaseLists>& wanted);

} // namespace paceline
