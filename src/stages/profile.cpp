#include "stages/profile.hpp"

#include "trace/ireeprof.hpp"
#include "trace/kernel_table.hpp"

#include <numeric>

namespace paceline {
namespace {

constexpr const char* k_profile_name = "profile.ireeprof";

// One call in each repetition, so that the tool's times and the profile's iterations line up.
Schedule profile_schedule(const Calibration& calibration) {
  constexpr std::uint64_t k_most_calls = 200;
  const Schedule& plain = calibration.schedule;
  return {1, std::min(plain.warmup * plain.calls, k_most_calls),
          std::min(2 * plain.timed * plain.calls, k_most_calls)};
}

struct ProfiledRun {
  Capture capture;
  BenchmarkRun benchmark;
};

Result<ProfiledRun> run_profiled(Runner& runner, const Schedule& schedule, const Strings& flags) {
  Job job = benchmark_job(runner, schedule);
  job.argv = merge_flags(job.argv, flags);
  job.argv.push_back("--device_profiling_output=" + runner.output_on_device(k_profile_name));
  job.outputs.emplace_back(k_profile_name);
  BenchmarkRun benchmark = TRY(run_benchmark(runner, job, schedule));
  const Fd file = TRY(open_for_reading(runner.output_on_host(k_profile_name)));
  ByteSource source(file.get());
  return ProfiledRun{TRY(read_ireeprof(source)), std::move(benchmark)};
}

struct TypicalCalls {
  std::set<std::uint64_t> iterations;
  Duration mean{};
};

// The middle half by time. One call that was put off the CPU would otherwise outweigh all the rest.
TypicalCalls typical_calls(const std::vector<Repetition>& timed, std::uint64_t first_iteration) {
  std::vector<std::size_t> by_time(timed.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  std::ranges::sort(by_time, {}, [&](std::size_t index) { return timed[index].real_ns; });
  const auto middle = std::span(by_time).subspan(timed.size() / 4, timed.size() - (2 * (timed.size() / 4)));
  TypicalCalls typical;
  double total_ns = 0;
  for (const std::size_t index : middle) {
    typical.iterations.insert(first_iteration + index);
    total_ns += timed[index].real_ns;
  }
  typical.mean = from_ns(total_ns / static_cast<double>(middle.size()));
  return typical;
}

// `calls` is how many calls of the model the table covers.
std::vector<KernelTime> per_call(const KernelTable& table, double calls) {
  std::vector<KernelTime> kernels;
  kernels.reserve(table.rows.size());
  for (const KernelRow& row : table.rows) {
    kernels.push_back({row.name, static_cast<double>(row.count) / calls, from_ns(to_ns(row.total) / calls),
                       from_ns(to_ns(row.busy) / calls)});
  }
  return kernels;
}

void judge_completeness(Profile& profile, const Capture& capture) {
  profile.lost_events = capture.lost_events + capture.unfinished_events;
  if (capture.dispatches.empty()) {
    profile = {.source = profile.source, .reason = "the profile holds no kernel; the model may run none"};
  } else if (profile.lost_events > 0 || !capture.damage.empty()) {
    profile.status = ProfileStatus::partial;
    profile.reason = fmt::format(
      "{}, so the kernel times are too low",
      capture.damage.empty() ? fmt::format("the runtime lost {}", count_of(profile.lost_events, "event"))
                             : capture.damage);
    profile.outside_kernels.reset();
  }
}

Result<KernelProfile> profile_natively(Runner& runner, const Calibration& calibration,
                                       const std::string& mode) {
  const Schedule schedule = profile_schedule(calibration);
  // The user's own counts and warm-up would make the calls uncountable.
  Strings flags{fmt::format("--benchmark_min_time={}x", runner.batch_size()),
                fmt::format("--benchmark_repetitions={}", schedule.warmup + schedule.timed),
                "--benchmark_min_warmup_time=0", "--device_profiling_mode=" + mode};
  ProfiledRun run = TRY(run_profiled(runner, schedule, flags));
  KernelProfile result{.profile = {ProfileStatus::complete, "ireeprof"}, .cost = run.benchmark.process.wall};

  const bool overflowed = run.capture.lost_events > 0;
  if (overflowed) {
    // One call outgrew the runtime's buffer, so it is flushed by the clock.
    flags.emplace_back("--device_profiling_flush_interval_ms=1");
    run = TRY(run_profiled(runner, schedule, flags));
    result.cost += run.benchmark.process.wall;
  }

  const TypicalCalls typical = typical_calls(run.benchmark.timed, schedule.warmup);
  // Extra flushes blur the marks between calls. Then all calls count, the warm-up too.
  const std::uint64_t all_calls = schedule.warmup + schedule.timed;
  const bool has_marks = !overflowed && run.capture.iterations == all_calls;
  const KernelTable table = kernel_table(run.capture, [&](std::uint32_t iteration) {
    return !has_marks || typical.iterations.contains(iteration);
  });
  const auto calls =
    static_cast<double>((has_marks ? typical.iterations.size() : all_calls) * runner.batch_size());
  result.kernels = per_call(table, calls);
  result.profile.call = typical.mean;
  result.profile.outside_kernels = std::max(typical.mean - from_ns(to_ns(table.in_kernels) / calls), 0ns);
  judge_completeness(result.profile, run.capture);
  return result;
}

} // namespace

Result<KernelProfile> profile_kernels(Runner& runner, const Trial& trial, const Calibration& calibration) {
  const std::string_view driver = driver_name(trial.spec.device);
  if (!runner.abilities(RuntimeTool::benchmark_module).has_native_profile()) {
    return KernelProfile{{.reason = "this runtime has no native profile, which came with IREE 3.12"}};
  }
  if (const auto mode = profiling_mode_of(driver)) {
    return profile_natively(runner, calibration, *mode);
  }
  return KernelProfile{{.reason = fmt::format("the {} driver has no native profile", driver)}};
}

} // namespace paceline
