#include "stages/measure/capture.hpp"

#include "base/process/host.hpp"
#include "iree/tracy_capture.hpp"
#include "stages/measure/scheduling.hpp"
#include "trace/read_capture.hpp"

namespace paceline {
namespace {

constexpr const char* k_profile_name = "profile.ireeprof";
constexpr const char* k_trace_name = "trace.tracy";

// Overrides the user's repetition and warm-up flags, since the number of calls in the capture must be known.
Job counted_job(const ModuleRunner& runner, const Schedule& schedule) {
  Job job = benchmark_job(runner, schedule);
  job.argv = merge_flags(FlagList(job.argv),
                         {fmt::format("--benchmark_min_time={}x", schedule.calls * runner.batch_size()),
                          fmt::format("--benchmark_repetitions={}", schedule.warmup + schedule.timed),
                          "--benchmark_min_warmup_time=0"})
               .words();
  return job;
}

// paceline made this capture, so failing to read it is not the user's bad input.
Result<Capture> as_ours(Result<Capture> capture) {
  if (!capture) {
    capture.error().kind = ErrorKind::unavailable;
  }
  return at("the capture cannot be read", std::move(capture));
}

Result<CapturedRun> read_output(ModuleRunner& runner, BenchmarkRun benchmark, const char* name,
                                const ReadOptions& options) {
  const fs::path file = runner.output_on_host(name);
  Capture capture = TRY(as_ours(read_capture(file, options)));
  return CapturedRun{std::move(benchmark), std::move(capture), file};
}

// The port for Tracy if it has to run without a network namespace, and otherwise nothing. A remote machine
// does so only if the suite allows it.
Result<std::optional<int>> open_port_for(const ModuleRunner& runner) {
  const DeviceSpec& device = runner.device();
  if (runner.machine().is_this_host() ? can_isolate_network() : !device.allows_broadcast) {
    return std::nullopt;
  }
  runner.env().progress.warn(fmt::format(
    "Tracy runs without a private network on the device {}, so it broadcasts its presence on the local "
    "network while it records{}\n{}, or pass --trace off",
    device.name, is_container(device.transport) ? ", unless the container has none" : "",
    k_namespace_advice));
  return std::optional(TRY(free_loopback_port()));
}

Result<CapturedRun> capture_tracy(ModuleRunner& runner, const Schedule& schedule, const Calibration& plain,
                                  const ReadOptions& options, const ExclusiveLease& lease) {
  const TracyCapture capture{.tool = runner.capture_tool(),
                             .file = runner.output_on_device(k_trace_name),
                             .startup = plain.startup,
                             .process_bytes = plain.process_bytes,
                             .open_port = TRY(open_port_for(runner))};
  Job job = with_tracy_capture(counted_job(runner, schedule), capture);
  job.outputs.emplace_back(k_trace_name);
  return read_output(runner, TRY(run_benchmark(runner, job, schedule, lease)), k_trace_name, options);
}

// The console trace is huge, so it is kept in memory and never logged.
Result<CapturedRun> capture_console(ModuleRunner& runner, const Schedule& schedule,
                                    const ReadOptions& options, const ExclusiveLease& lease) {
  constexpr std::size_t k_largest_flood = std::size_t{256} << 20U;
  Job job = counted_job(runner, schedule);
  job.capture_limit = k_largest_flood;
  BenchmarkRun benchmark = TRY(run_benchmark(runner, job, schedule, lease));
  const std::string flood = std::move(benchmark.process.err);
  ByteSource source(flood);
  Capture capture = TRY(as_ours(read_capture(source, options)));
  if (flood.size() > k_largest_flood) {
    capture.damage = fmt::format("the console trace outgrew {}", format_size(k_largest_flood));
  }
  return CapturedRun{std::move(benchmark), std::move(capture)};
}

} // namespace

Result<CapturedRun> capture_natively(ModuleRunner& runner, const Schedule& schedule, Flushing flushing,
                                     std::optional<int> core, const ExclusiveLease& lease) {
  const std::string mode = profiling_mode_of(driver_name(runner.device())).value_or("");
  Job job = steadied(counted_job(runner, schedule), runner.device(), core);
  append(job.argv, {fmt::format("--device_profiling_mode={}", mode),
                    "--device_profiling_output=" + runner.output_on_device(k_profile_name)});
  if (flushing == Flushing::often) {
    job.argv.emplace_back("--device_profiling_flush_interval_ms=1");
  }
  job.outputs.emplace_back(k_profile_name);
  BenchmarkRun benchmark = TRY(run_benchmark(runner, job, schedule, lease));
  if (!is_file(
        runner.output_on_host(k_profile_name))) { // a module without kernels opens no device to profile
    return CapturedRun{std::move(benchmark), {.format = CaptureFormat::ireeprof}};
  }
  return read_output(runner, std::move(benchmark), k_profile_name, {});
}

Result<CapturedRun> capture_traced(ModuleRunner& runner, const Schedule& schedule, const Calibration& plain,
                                   const ReadOptions& options, const ExclusiveLease& lease) {
  return runner.capture_tool().empty() ? capture_console(runner, schedule, options, lease)
                                       : capture_tracy(runner, schedule, plain, options, lease);
}

} // namespace paceline
