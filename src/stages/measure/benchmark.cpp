#include "stages/measure/benchmark.hpp"

#include "base/suspension.hpp"
#include "diagnose/diagnose.hpp"
#include "stages/measure/scheduling.hpp"

namespace paceline {
namespace {

// Long enough that reading the clocks does not count.
constexpr Duration k_shortest_repetition = 200us;
constexpr Duration k_warmup_time = 5ms;
constexpr Duration k_timed_time = 15ms;
// For a call at least this long, one warm-up call is enough.
constexpr Duration k_long_call = 20ms;
constexpr std::uint64_t k_most_timed = 60;

std::uint64_t times_to_fill(Duration total, Duration each) {
  return static_cast<std::uint64_t>((total + each - 1ns) / each);
}

double median_of(const std::vector<Repetition>& repetitions, const auto& value_of) {
  std::vector<double> values(repetitions.size());
  std::ranges::transform(repetitions, values.begin(), value_of);
  return median(values);
}

} // namespace

Schedule schedule_for(Duration call, Duration startup) {
  call = std::max(call, 1ns);
  const std::uint64_t calls = times_to_fill(k_shortest_repetition, call);
  const Duration repetition = call * static_cast<std::int64_t>(calls);
  const bool is_long = repetition >= k_long_call;
  return {
    .calls = calls,
    .warmup = is_long ? 1 : std::max<std::uint64_t>(times_to_fill(k_warmup_time, repetition), 2),
    // A process that is slow to start times more repetitions, to make its start worthwhile.
    .timed = std::clamp<std::uint64_t>(times_to_fill(std::max(k_timed_time, startup / 2), repetition),
                                       is_long ? 1 : 3, k_most_timed),
  };
}

// A call is delayed if any of its worker threads is, so fewer calls are undisturbed and the quantile is
// lower.
double undisturbed_quantile(const DeviceSpec& device) {
  return has_workers(device) ? 0.1 : k_usual_quantile;
}

double BenchmarkRun::median_ns() const {
  return median_of(timed, &Repetition::real_ns);
}

double BenchmarkRun::sample_ns(const DeviceSpec& device) const {
  std::vector<double> times(timed.size());
  std::ranges::transform(timed, times.begin(), &Repetition::real_ns);
  return quantile(std::move(times), undisturbed_quantile(device));
}

double BenchmarkRun::cores_used() const {
  return median_of(timed,
                   [](const Repetition& repetition) { return repetition.cpu_ns / repetition.real_ns; });
}

Job benchmark_job(const ModuleRunner& runner, const Schedule& schedule) {
  return runner.job(RuntimeTool::benchmark_module,
                    {fmt::format("--benchmark_min_time={}x", schedule.calls * runner.batch_size()),
                     fmt::format("--benchmark_repetitions={}", schedule.warmup + schedule.timed),
                     "--benchmark_out=" + runner.output_on_device(k_benchmark_report)},
                    {k_benchmark_report});
}

Job counting_job(const ModuleRunner& runner, const Schedule& schedule) {
  Job job = benchmark_job(runner, schedule);
  job.argv.emplace_back("--print_statistics");
  return job;
}

// On a busy host, the tool of IREE 3.14 sometimes deadlocks while it destroys a local-task device. A
// comparison starts enough processes to meet that, and must not blame the model.
Result<BenchmarkRun> run_benchmark_tool(ModuleRunner& runner, Job job, const ExclusiveLease& lease) {
  TRY(lease.renew());
  const auto started = waking_time();
  Result<ProcessResult> process = runner.run(RuntimeTool::benchmark_module, job);
  const Deadline deadline = runner.deadline();
  const bool is_out_of_time = deadline && waking_time() >= *deadline;
  if (process || process.error().signature != k_hang_on_exit || is_out_of_time) {
    return BenchmarkRun{.process = TRY(std::move(process))};
  }
  const std::string warning = fmt::format("{}, so it was run again", first_line(process.error().message));
  runner.log().warn(warning);
  runner.env().progress.warn(warning); // the logs of a search and of a legacy run are not shown

  TRY(lease.renew());
  const Duration lost = waking_time() - started;
  job.limits = job.limits.ending_by(deadline);
  return BenchmarkRun{.process = TRY(runner.run(RuntimeTool::benchmark_module, job)), .lost = lost};
}

Result<BenchmarkRun> run_benchmark(ModuleRunner& runner, const Job& job, const Schedule& schedule,
                                   const ExclusiveLease& lease) {
  BenchmarkRun run = TRY(run_benchmark_tool(runner, job, lease));
  const std::string report = read_file(runner.output_on_host(k_benchmark_report)).value_or("");
  // The tool exits 0 both when it matches no benchmark and when it cannot write.
  if (contains(run.process.err, "Failed to match")) {
    return Failed(diagnose(run.process, ToolFamily::runtime, "iree-benchmark-module"));
  }
  if (!trim(report).ends_with('}')) {
    return fail(ErrorKind::disk, "iree-benchmark-module did not write its report whole; is the disk full?");
  }
  run.timed = TRY(parse_repetitions(report));
  // The user's flags may have asked for fewer repetitions than were planned.
  run.timed.erase(run.timed.begin(), run.timed.begin() + static_cast<std::ptrdiff_t>(
                                                           std::min(schedule.warmup, run.timed.size() - 1)));
  return run;
}

Result<Calibration> calibrate(ModuleRunner& runner, const ExclusiveLease& lease) {
  if (const Duration warmup = runner.device().warmup; warmup >= runner.env().settings.run_timeout) {
    return bad_input(
      "the device {} has a `warmup` of {}, which leaves no time to measure; raise --run-timeout",
      runner.device().name, format_duration(warmup));
  }
  Calibration calibration;
  // A slow model gets only one pass. A fast one is still cold in the first pass, and gets a second.
  for (int pass = 0; pass < 2 && calibration.call < k_long_call; ++pass) {
    const Schedule schedule = calibration.schedule;
    const Job job = steadied(counting_job(runner, schedule), runner.device(), std::nullopt);
    const BenchmarkRun run = TRY(run_benchmark(runner, job, schedule, lease));
    calibration.call = from_ns(run.median_ns() * static_cast<double>(runner.batch_size()));
    const Duration working =
      calibration.call * static_cast<std::int64_t>(schedule.calls * (schedule.warmup + schedule.timed));
    calibration.startup = std::max(run.process.wall - working, 0ns);
    calibration.schedule = schedule_for(calibration.call, calibration.startup);
    calibration.prints_zones = has_console_zones(run.process.err);
    calibration.cores_used = run.cores_used();
    if (pass == 0) { // the first pass always makes the same calls, so its peak is comparable
      calibration.peak_device_bytes = parse_peak_device_bytes(run.process.err);
      // In a container, the peak RSS is only that of the client program, so the device's peak is used if it
      // is larger.
      calibration.process_bytes = std::max(run.process.peak_rss, calibration.peak_device_bytes.value_or(0));
    }
  }
  Schedule& schedule = calibration.schedule;
  const Duration repetition = std::max(calibration.call, 1ns) * static_cast<std::int64_t>(schedule.calls);
  schedule.warmup = std::max(schedule.warmup, times_to_fill(runner.device().warmup, repetition));
  return calibration;
}

} // namespace paceline
