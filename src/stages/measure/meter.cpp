#include "stages/measure/meter.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "base/suspension.hpp"
#include "iree/sanitize.hpp"
#include "record/comparison.hpp"
#include "record/reading.hpp"
#include "stages/measure/memory.hpp"
#include "stages/measure/scheduling.hpp"

#include <ctime>

namespace paceline {
namespace {

Duration own_cpu_time() {
  return std::chrono::duration_cast<Duration>(Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC));
}

// Linux counts CPU time in ticks of 10 ms, so the host's load cannot be estimated over a shorter time.
constexpr Duration k_shortest_look = 200ms;
// An exact value costs nothing to sample. It is charged this much so that an undecidable comparison still
// runs out of budget.
constexpr Duration k_cost_of_exact = 10ms;
// Sides whose calls differ by this factor keep their own schedules. The bias from that is small beside it.
constexpr int k_clearly_slower = 3;
constexpr int k_most_recalibrations = 3;
// Other work delays a call by a few timer ticks. A longer call is really slow, and costly to repeat.
constexpr Duration k_longest_delay = 50ms;

} // namespace

Meter::Meter(ModuleRunner runner, ModuleOrigin origin, const Calibration& calibration)
  : m_runner(std::move(runner)),
    m_origin(std::move(origin)),
    m_calibration(calibration),
    m_profiler(m_runner, m_calibration) {}

Result<std::unique_ptr<Meter>> Meter::open(ModuleRunner runner, ModuleOrigin origin,
                                           const ExclusiveLease& lease) {
  const Calibration calibration = TRY(calibrate(runner, lease));
  return std::unique_ptr<Meter>(new Meter(std::move(runner), std::move(origin), calibration));
}

bool Meter::needs_recalibration(const Meter& rival) const {
  const Duration call = m_calibration.call;
  const bool may_be_noise = call < k_longest_delay && m_recalibrations < k_most_recalibrations;
  return may_be_noise && call >= k_clearly_slower * rival.m_calibration.call;
}

Result<> Meter::recalibrate(const ExclusiveLease& lease) {
  ++m_recalibrations;
  const Calibration again = TRY(calibrate(m_runner, lease));
  if (again.call < m_calibration.call) {
    m_calibration = again;
  }
  return {};
}

Result<> Meter::align(Meter& base, Meter& head, Metric metric) {
  for (const Meter* meter : {&base, &head}) {
    if (const fs::path& tool = meter->m_runner.runtime().benchmark_module; is_sanitized_build(tool)) {
      return bad_input("{} is built with a sanitizer, so its times mean nothing; use a plain build",
                       display_path(tool));
    }
  }
  if (base.is_instrumented() != head.is_instrumented()) {
    return bad_input("the runtime of {} has console tracing and the other has not, so their times cannot be "
                     "compared; use two of a kind",
                     base.is_instrumented() ? "base" : "head");
  }
  const auto time_kernels_alike = [&] {
    const auto ours = base.m_profiler.route();
    const auto theirs = head.m_profiler.route();
    if (!ours || !theirs) {
      return ours == theirs;
    }
    return times_kernels_alike({name_of(*ours), base.m_runner.device().driver},
                               {name_of(*theirs), head.m_runner.device().driver});
  };
  if (!time_kernels_alike()) {
    base.m_profiler.prefer_traced();
    head.m_profiler.prefer_traced();
  }
  if (metric == Metric::kernel_time && !time_kernels_alike()) {
    return fail(ErrorKind::unavailable,
                "the two runtimes have no way to time kernels in common; give both a build with tracing");
  }
  base.m_calibration.core = head.m_calibration.core =
    core_to_share(base.m_runner.device(), head.m_runner.device());
  // A process gets faster as it warms up, so sides of similar speed must use the same schedule.
  if (const auto [fast, slow] = std::minmax(base.m_calibration.call, head.m_calibration.call);
      slow < k_clearly_slower * fast && base.m_runner.device().warmup == head.m_runner.device().warmup) {
    const Schedule shared = (base.m_calibration.call == fast ? base : head).m_calibration.schedule;
    base.m_calibration.schedule = head.m_calibration.schedule = shared;
  }
  return {};
}

Result<Sample> Meter::sample(Metric metric, const ExclusiveLease& lease) {
  static_assert(std::ranges::count(k_metrics, Phase::run, phase_of) == 3,
                "a new metric of running must be sampled here, and its value put into the case's result");
  if (metric == Metric::latency) {
    return sample_latency(lease);
  }
  if (metric == Metric::kernel_time) {
    return sample_kernel_time(lease);
  }
  if (metric == Metric::memory) {
    return Sample{static_cast<double>(TRY(Result<Memory>(counted_memory(lease))).peak_bytes),
                  k_cost_of_exact};
  }
  return sample_compile(metric, lease);
}

Result<Sample> Meter::sample_compile(Metric metric, const ExclusiveLease& lease) {
  Compilation compilation = m_origin.compilation;
  Duration cost = k_cost_of_exact;
  if (!is_exact(metric)) {
    compilation = TRY(compile_again(lease));
    cost = std::chrono::round<Duration>(compilation.time.value_or(cost));
  }
  if (const auto value = value_of({.compile = compilation}, metric)) {
    return Sample{*value, cost};
  }
  return bad_input("only the compiler knows a module's {}; name the model's source, not its module",
                   replace_all(name_of(metric), "_", " "));
}

// The compiler runs on this host, wherever the device is.
Result<Compilation> Meter::compile_again(const ExclusiveLease& lease) {
  Env& env = m_runner.env();
  if (lease.machine().is_this_host()) {
    return measure_compile(m_origin.request, lease, env);
  }
  const ExclusiveLease host = TRY(Machine::this_host().reserve(env.locks));
  return measure_compile(m_origin.request, host, env);
}

Result<Sample> Meter::sample_latency(const ExclusiveLease& lease) {
  if (is_instrumented()) {
    return bad_input("this runtime has console tracing, which slows it, so it cannot give a latency; use "
                     "kernel_time, or a plain build");
  }
  TRY(lease.renew()); // so that no wait counts as a cost
  const auto started = waking_time();
  const Duration others_before = host_busy_time() - own_cpu_time();
  const Schedule& schedule = m_calibration.schedule;
  const Job job = steadied(benchmark_job(m_runner, schedule), m_runner.device(), m_calibration.core);
  const BenchmarkRun run = TRY(run_benchmark(m_runner, job, schedule, lease));
  const Duration cost = waking_time() - started - run.lost;
  if (run.lost == 0s) { // the load during a long wait says nothing about the measurement
    m_elapsed += cost;
    m_others_busy += host_busy_time() - own_cpu_time() - others_before - run.process.cpu;
  }
  m_latencies.push_back(run.sample_ns(m_runner.device()));
  m_cores_used.push_back(run.cores_used());
  return Sample{m_latencies.back(), cost};
}

Result<Sample> Meter::sample_kernel_time(const ExclusiveLease& lease) {
  const KernelProfile profiled = TRY(m_profiler.profile(lease));
  if (profiled.profile.status != ProfileStatus::complete) {
    return fail(ErrorKind::unavailable, "kernel time cannot be measured: {}", profiled.profile.reason);
  }
  Sample sample{.cost = profiled.cost};
  for (const KernelTime& kernel : profiled.kernels) {
    sample.value += to_ns(kernel.time);
  }
  m_kernel_times.push_back(sample.value);
  return sample;
}

std::optional<Latency> Meter::latency() {
  if (m_latencies.empty()) {
    return std::nullopt;
  }
  const Schedule& schedule = m_calibration.schedule;
  // Behind a wrapper the work may be done by a process that is not ours, and would count as someone else's.
  const bool can_tell = m_elapsed >= k_shortest_look && is_direct(m_runner.device().transport);
  const double other_load = can_tell ? std::max(0.0, to_ns(m_others_busy) / to_ns(m_elapsed)) : 0;
  if (other_load > k_busy_share * static_cast<double>(online_cores())) {
    m_runner.log().warn(fmt::format("{}: other work used {:.1f} of {} during the measurement", k_busy_host,
                                    other_load, count_of(online_cores(), "core")));
  }
  return Latency{estimate_of(m_latencies),
                 {.warmup_calls = schedule.warmup * schedule.calls,
                  .timed_calls = schedule.timed * schedule.calls,
                  .cores_used = median(m_cores_used),
                  .other_load = other_load,
                  .quantile = undisturbed_quantile(m_runner.device())}};
}

std::optional<Estimate> Meter::kernel_time() const {
  return m_kernel_times.empty() ? std::nullopt : std::optional(estimate_of(m_kernel_times));
}

const Result<Memory>& Meter::counted_memory(const ExclusiveLease& lease) {
  return m_memory ? *m_memory : m_memory.emplace(count_memory(m_runner, m_calibration, lease));
}

Result<std::optional<Memory>> Meter::memory(const ExclusiveLease& lease) {
  if (!m_calibration.peak_device_bytes) {
    return std::nullopt;
  }
  if (!m_memory && !is_memory_quick_to_count(m_runner.device(), m_calibration)) {
    m_runner.log().warn(
      "its memory takes long to count, so that is done only for a limit or for --metric memory");
    return std::nullopt;
  }
  const Result<Memory>& counted = counted_memory(lease);
  TRY(check_interrupt());
  if (!counted) {
    m_runner.log().warn("its memory is unknown: " + counted.error().message);
    return std::nullopt;
  }
  return std::optional(*counted);
}

Result<KernelProfile> Meter::profile(const ExclusiveLease& lease) {
  auto profiled = m_profiler.profile(lease);
  if (profiled || profiled.error().kind == ErrorKind::interrupted) {
    return profiled;
  }
  return KernelProfile{{.status = ProfileStatus::failed, .reason = profiled.error().message}};
}

// On local-sync, a native profile misses the command buffers that run while they are being recorded.
Result<KernelProfile> Meter::profile_alone(const ExclusiveLease& lease) {
  KernelProfile native = TRY(profile(lease));
  if (native.profile.status != ProfileStatus::unavailable ||
      m_origin.compilation.dispatch_count.value_or(0) == 0 || m_profiler.route() != CaptureFormat::ireeprof ||
      !m_profiler.has_traced()) {
    return native;
  }
  m_profiler.prefer_traced();
  KernelProfile traced = TRY(profile(lease));
  return traced.kernels.empty() ? std::move(native) : std::move(traced);
}

Result<FullTrace> Meter::full_trace(const std::optional<Module>& debug_module, const std::string& name,
                                    const ExclusiveLease& lease) {
  const std::string file = name + ".tracy";
  const Result<> saved =
    m_profiler.save_full_trace(debug_module ? debug_module->file : fs::path(), file, lease);
  TRY(check_interrupt());
  return saved ? FullTrace{ProfileStatus::complete, file} : FullTrace{.reason = saved.error().message};
}

} // namespace paceline
