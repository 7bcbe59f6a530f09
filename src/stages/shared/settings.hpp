#pragma once

#include "base/process/process.hpp"
#include "device/locks.hpp"

namespace paceline {

// What the command line says about all the cases of one command.
inline constexpr Duration k_comparing_budget = 10s; // the default, in place of that below

struct Settings {
  std::size_t jobs = 1;
  std::size_t gpu_jobs = 1;
  Duration compile_timeout = 30min;
  Duration run_timeout = 2min;
  std::uint64_t memory_limit = 0;
  LockSettings locks;
  Duration budget = 5s; // of measuring, for one case and metric
  double threshold = 0.01;
  double margin = 0.03;
  std::uint64_t seed = 0;
  std::string machine;           // the label of this host
  bool machine_is_given = false; // so it stands for every device too
  bool trace_cost = false;
  Strings find_links;              // where else releases are, as pip takes them
  std::vector<fs::path> preloaded; // into iree-run-module, for a sanitizer

  ProcessLimits compile_limits() const { return {compile_timeout, memory_limit}; }
  ProcessLimits run_limits() const { return {run_timeout, memory_limit}; }
};

} // namespace paceline
