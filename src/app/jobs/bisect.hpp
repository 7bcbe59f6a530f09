#pragma once

#include "app/jobs/job.hpp"
#include "iree/source_build.hpp"
#include "workflows/bisect.hpp"

namespace paceline {

struct BisectOptions {
  std::string subject;
  RunOptions shared;
  std::string good;
  std::string bad;

  Strings toolchains;
  std::string repository;
  SourceBuild build{.timeout = 6h};
  std::string config;
  BisectSettings settings;
};

Result<Conclusion> bisect_subject(BisectOptions options, Progress& progress);

} // namespace paceline
