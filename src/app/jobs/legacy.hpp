#pragma once

#include "app/jobs/job.hpp"
#include "legacy/export.hpp"
#include "legacy/results.hpp"
#include "legacy/selection.hpp"

namespace paceline {

struct LegacyExportOptions {
  std::string suite;
  std::optional<Strings> presets;
  std::optional<Strings> devices;
  ShardCounts shard_counts;
  std::string output;
  std::string artifacts;
  ToolchainOptions toolchain;
  WorkOptions work;
};

struct LegacyRunOptions {
  std::string config;
  std::string artifacts;
  LegacySelection selection;
  std::string tools;
  std::string traced_tools;
  std::string capture_tool;
  std::string tarball;
  std::string output;
  std::string work_folder;
  LegacyHost host;
  double min_seconds = 0;
  bool keep_going = false;
  bool no_clean = false;
  bool verbose = false;
  WorkOptions work;
};

struct LegacyConclusion {
  Json document; // the config, or the results
  std::vector<CaseResult> cases;
  fs::path logs;   // the output folder, if that outlasts the command
  Result<> packed; // the captures, if they were asked for
};

Result<LegacyConclusion> export_legacy_config(const LegacyExportOptions& options, LegacyKind kind,
                                              Progress& progress);
Result<LegacyConclusion> run_legacy_config(const LegacyRunOptions& options, Progress& progress);

} // namespace paceline
