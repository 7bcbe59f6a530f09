#pragma once

#include "app/jobs/job.hpp"
#include "workflows/compare.hpp"

namespace paceline {

// The options that apply to only one side of a comparison.
struct SideOptions {
  std::string toolchain;
  std::string traced_runtime;
  Flags flags;
  std::string target;
  std::string device;
};

struct CompareOptions {
  Strings subjects;
  RunOptions shared;
  SideOptions base;
  SideOptions head;
  std::vector<Metric> metrics;
  bool always_measure = false;
};

Result<Conclusion> compare_subjects(const CompareOptions& options, Progress& progress);

} // namespace paceline
