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

// The edits that make a config agree with the results of its cases. Reads the config again, since it may have
// changed during the run.
Result<ConfigUpdate> plan_update(const fs::path& config_file, const std::vector<TestCase>& cases,
                                 const Record& record, NewFailures new_failures);

} // namespace paceline
