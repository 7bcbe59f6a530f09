#include "stages/measure/memory.hpp"

namespace paceline {

bool is_memory_quick_to_count(const DeviceSpec& device, const Calibration& calibration) {
  constexpr Duration k_longest_call = 10s;
  return !has_workers(device) || calibration.call * calibration.cores_used < k_longest_call;
}

// From 3.12, local-task takes most memory from pools that its allocator does not count. local-sync runs the
// same module, asks for the same buffers, and counts them all.
Result<Memory> count_memory(ModuleRunner& runner, const Calibration& calibration,
                            const ExclusiveLease& lease) {
  std::string driver(driver_name(runner.device()));
  std::optional<std::uint64_t> peak = calibration.peak_device_bytes;
  if (peak && has_workers(runner.device())) {
    const std::string own_flag = "--device=" + std::exchange(driver, "local-sync");
    const Schedule one_call{.warmup = 0};
    Job job = counting_job(runner, one_call);
    std::ranges::replace_if(
      job.argv, [&](const std::string& word) { return word.starts_with(own_flag); }, "--device=" + driver);
    const BenchmarkRun run =
      TRY(at("counting memory on local-sync", run_benchmark(runner, job, one_call, lease)));
    peak = parse_peak_device_bytes(run.process.err);
  }
  if (!peak) {
    return fail(ErrorKind::unavailable,
                "this runtime does not count its memory; use one that is built with IREE_STATISTICS_ENABLE");
  }
  return Memory{*peak, driver};
}

} // namespace paceline
