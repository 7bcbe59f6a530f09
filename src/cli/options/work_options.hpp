#pragma once

#include "cli/parser/command.hpp"
#include "iree/sanitize.hpp"
#include "report/render.hpp"
#include "stages/shared/env.hpp"

namespace paceline {

// The options of the commands that make a record.
struct WorkOptions {
  WorkOptions();

  Settings settings;
  std::optional<double> margin;
  std::optional<Sanitizer> sanitizer;
  std::optional<std::uint64_t> seed;
  std::string cache_dir;
  bool no_cache = false;

  std::string out;
  std::uint64_t slurm_shards = 0; // 0 to run here
  Strings sbatch_options;
  std::string capture_tarball;
  std::string history; // where the finished run is added
  ReportFormat format = ReportFormat::text;
  std::string revision;
  std::string machine;
};

OptionGroup measuring_options(WorkOptions& options);
// The same, for commands that measure in pairs.
OptionGroup comparing_options(WorkOptions& options);
OptionGroup slurm_options(WorkOptions& options);
Option history_option(std::string& file);
Option sanitize_option(WorkOptions& options);
OptionGroup resource_options(WorkOptions& options);
OptionGroup output_options(WorkOptions& options);
std::vector<Option> format_options(ReportFormat& format);

} // namespace paceline
