#pragma once

// One process of iree-benchmark-module, and how long it should run.

#include "iree/benchmark_json.hpp"
#include "stages/execute/module_runner.hpp"

namespace paceline {

// A repetition is the unit that the tool times.
struct Schedule {
  std::uint64_t calls = 1;  // in one repetition
  std::uint64_t warmup = 1; // repetitions
  std::uint64_t timed = 1;
};

// Two processes of one module differ by a few percent however long each runs, so time is best spent on many
// short ones. `call` is a first guess at one call, and `startup` what a process costs before its first call.
Schedule schedule_for(Duration call, Duration startup);

// The quantile of a process's call times that is used as its sample. Interference only adds time, so a low
// quantile varies less between processes than the median does.
double undisturbed_quantile(const DeviceSpec& device);

struct BenchmarkRun {
  std::vector<Repetition> timed; // without the warm-up
  ProcessResult process;
  Duration lost{}; // to an earlier process that hung on exit; --budget does not count it

  double median_ns() const;
  double sample_ns(const DeviceSpec& device) const;
  double cores_used() const;
};

Job benchmark_job(const ModuleRunner& runner, const Schedule& schedule);
// The same, with the allocator's statistics.
Job counting_job(const ModuleRunner& runner, const Schedule& schedule);
// Runs the job, and once more if its process hangs on exit. The report is not read, so `timed` is empty.
Result<BenchmarkRun> run_benchmark_tool(ModuleRunner& runner, Job job, const ExclusiveLease& lease);
Result<BenchmarkRun> run_benchmark(ModuleRunner& runner, const Job& job, const Schedule& schedule,
                                   const ExclusiveLease& lease);

struct Calibration {
  Schedule schedule;
  Duration call{};
  Duration startup{};              // what a process takes besides its calls
  std::uint64_t process_bytes = 0; // the memory of one
  double cores_used = 0;
  std::optional<std::uint64_t> peak_device_bytes; // over two calls, as the driver counts them
  bool prints_zones = false; // the runtime has console tracing, so its times are no latency
  std::optional<int> core;   // shared with the other side of a comparison
};

Result<Calibration> calibrate(ModuleRunner& runner, const ExclusiveLease& lease);

} // namespace paceline
