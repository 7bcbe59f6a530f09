#pragma once

#include "app/jobs/job.hpp"
#include "workflows/update_config.hpp"

namespace paceline {

struct TestOptions {
  Strings paths;
  Strings configs;
  std::string suite;
  std::string device;
  RunOptions shared;
  TestSettings settings;
  std::optional<Duration> timeout;
  bool update_config = false;
  bool diff = false;
  NewFailures new_failures = NewFailures::left_out;
};

struct TestInputs {
  fs::path folder;
  std::vector<ConformanceConfig> configs;
};

struct Tested {
  Conclusion conclusion;
  std::unique_ptr<const TestInputs> inputs; // which the cases point into
  std::vector<TestCase> cases;
};

Result<Tested> test_folder(TestOptions options, Progress& progress);

// Updates the configs to match the results, if the options ask for that. With `diff` it writes nothing, and
// returns the edits as a patch.
Result<std::string> update_configs(const TestOptions& options, const Tested& tested, Progress& progress);

} // namespace paceline
