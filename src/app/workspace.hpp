#pragma once

#include "app/command_line.hpp"
#include "base/process/host.hpp"
#include "iree/sanitize.hpp"
#include "report/render.hpp"
#include "stages/shared/env.hpp"
#include "workflows/result_sink.hpp"

namespace paceline {

// The options of the commands that make a record.
struct WorkOptions {
  CommandLine command_line;
  Settings settings{.jobs = usable_cores()};
  std::optional<double> margin;
  std::optional<Sanitizer> sanitizer;
  std::optional<std::uint64_t> seed;
  std::string cache_dir;
  bool no_cache = false;

  std::string out;
  std::uint64_t slurm_shards = 0; // 0 to run here
  std::uint64_t slurm_at_once = 0;
  Strings sbatch_options;
  std::string capture_tarball;
  std::string history; // where the finished run is added
  Presentation output;
  std::string revision;
  std::string machine;
  bool fail_on_inconclusive = false;
  bool fail_on_unchecked = false;
};

Strings locations_in(const std::vector<Case>& cases);

// What a finished command hands to the CLI to show.
struct Conclusion {
  Record record;
  fs::path folder;
  Result<> saved; // if saving failed, what is shown is the only copy
};

// What a command that produces a record works in: the output folder, the stores, and the record so far.
class Workspace {
public:
  // `inputs` are files that the output must not replace.
  static Result<std::unique_ptr<Workspace>> open(RecordKind command, const WorkOptions& options,
                                                 const Strings& inputs, Store& cache, Progress& progress);

  Env& env() { return *m_env; }
  Record& record() { return m_record; }

  // Takes finished cases, and saves the record now and then, so that little is lost whatever happens.
  ResultSink sink() { return std::bind_front(&Workspace::add, this); }

  // Saves and shows the results so far, ahead of a long search.
  void show_so_far();

  // If the options ask for Slurm, runs the command there in shards and collects the results of the cases
  // `ids`. Otherwise calls `run_here`.
  Result<> run(const Strings& ids, const std::function<void()>& run_here);

  // Saves the record and its reports. The record is complete if it has `expected_cases` cases, and only then
  // is `write_more` called to add further files.
  Conclusion finish(std::size_t expected_cases,
                    const std::function<Result<>(const Record&)>& write_more = {});

private:
  Workspace(WorkOptions options, Progress& progress) : m_options(std::move(options)), m_progress(progress) {}

  void add(std::size_t position, CaseResult result);
  bool keeps_earlier_results() const;

  WorkOptions m_options;
  Progress& m_progress;
  std::unique_ptr<OutputFolder> m_out;
  std::unique_ptr<Store> m_own_artifacts;
  std::unique_ptr<Env> m_env;

  std::mutex m_mutex;
  Record m_record;
  std::vector<std::size_t> m_positions; // of the record's cases, in the plan
  Clock::time_point m_next_save;
  bool m_has_found_nothing = true; // every case so far failed to fetch, from bad input
};

} // namespace paceline
