#pragma once

#include "workflows/test.hpp"

namespace paceline {

struct FileEdit {
  fs::path file;
  std::string before;
  std::string after;
};

struct ConfigUpdate {
  std::vector<FileEdit> edits; // of the config and of its signatures, where they change
  Strings hangs;               // that go to a skip list
  Strings left_out;            // new failures that were not accepted
};

enum class NewFailures : std::uint8_t { left_out, accepted };

// What makes a config agree with the results of its cases. It reads the config again, which may have changed
// since.
Result<ConfigUpdate> plan_update(const fs::path& config_file, const std::vector<TestCase>& cases,
                                 const Record& record, NewFailures new_failures);

} // namespace paceline
