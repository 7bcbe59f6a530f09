#pragma once

#include "cli/options/work_options.hpp"
#include "workflows/run.hpp"

namespace paceline {

Strings locations_in(const std::vector<Case>& cases);

// What a command that produces a record works in: the output folder, the stores, and the record so far.
class Workspace {
public:
  // `inputs` are files that the output must not replace.
  static Result<std::unique_ptr<Workspace>> open(RecordKind command, const WorkOptions& options,
                                                 const Strings& inputs, Store& cache, Console& console);

  Env& env() { return *m_env; }
  Record& record() { return m_record; }

  // Takes finished cases, and saves the record now and then, so that little is lost whatever happens.
  ResultSink sink() { return std::bind_front(&Workspace::add, this); }

  // If the options ask for Slurm, has it run the command in shards, and takes their results, with these ids.
  // Otherwise calls `run_here`.
  Result<> run(const Strings& ids, const std::function<void()>& run_here);

  // Saves and prints the record. `expected_cases` is how many make it complete.
  Result<ExitCode> finish(std::size_t expected_cases);

private:
  Workspace(WorkOptions options, Console& console) : m_options(std::move(options)), m_console(console) {}

  void add(std::size_t position, CaseResult result);

  WorkOptions m_options;
  Console& m_console;
  std::unique_ptr<OutputFolder> m_out;
  std::unique_ptr<Store> m_own_artifacts;
  std::unique_ptr<Env> m_env;

  std::mutex m_mutex;
  Record m_record;
  std::vector<std::size_t> m_positions; // of the record's cases, in the plan
  Clock::time_point m_next_save;
};

} // namespace paceline
