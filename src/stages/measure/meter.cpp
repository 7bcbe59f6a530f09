#include "stages/measure/meter.hpp"

#include "base/interrupt.hpp"
#include "base/process/host.hpp"
#include "iree/sanitize.hpp"
#include "record/reading.hpp"
#include "stages/prepare/compile.hpp"

#include <ctime>

namespace paceline {
namespace {

Duration own_cpu_time() {
  return std::chrono::duration_cast<Duration>(Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC));
}

// What other work took, per core of the host, above which timings are worth a warning.
constexpr double k_busy_share = 0.2;
// The kernel counts CPU time in ticks of 10 ms, so a shorter look shows nothing.
constexpr Duration k_shortest_look = 200ms;

bool is_one_free_thread(const DeviceSpec& device) {
  return device.driver == "local-sync" && device.transport == Transport{.env = device.transport.env};
}

} // namespace

Meter::Meter(Env& env, CaseRun& trial, ModuleRunner runner, const Calibration& calibration)
  : m_env(&env),
    m_trial(&trial),
    m_runner(std::move(runner)),
    m_calibration(calibration),
    m_profiler(env, trial, m_runner, calibration) {}

Result<std::unique_ptr<Meter>> Meter::open(Env& env, CaseRun& trial, ModuleRunner runner) {
  trial.stage = Stage::measure;
  const Calibration calibration = TRY(calibrate(runner));
  return std::unique_ptr<Meter>(new Meter(env, trial, std::move(runner), calibration));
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
  if (base.m_profiler.route() != head.m_profiler.route()) {
    base.m_profiler.prefer_traced();
    head.m_profiler.prefer_traced();
  }
  if (metric == Metric::kernel_time && base.m_profiler.route() != head.m_profiler.route()) {
    return fail(ErrorKind::unavailable,
                "the two runtimes have no way to time kernels in common; give both a build with tracing");
  }
  // Cores differ in speed from moment to moment, by their clocks and their neighbours. On one core, both
  // processes of a pair meet the same conditions.
  if (is_one_free_thread(base.m_trial->spec.device) && is_one_free_thread(head.m_trial->spec.device)) {
    base.m_core = head.m_core = chosen_core();
  }
  base.m_profiles.clear();
  head.m_profiles.clear();
  // A process gets faster as it warms up, so sides that may be equal must make the same calls.
  if (const auto [fast, slow] = std::minmax(base.m_calibration.call, head.m_calibration.call);
      slow < 3 * fast) {
    const Schedule shared = (base.m_calibration.call == fast ? base : head).m_calibration.schedule;
    for (Meter* meter : {&base, &head}) {
      meter->m_calibration.schedule = shared;
      meter->m_profiler.use_schedule(shared);
    }
  }
  return {};
}

Result<Sample> Meter::sample(Metric metric) {
  m_trial->stage = Stage::measure;
  if (metric == Metric::latency) {
    return sample_latency();
  }
  if (metric == Metric::kernel_time) {
    return sample_kernel_time();
  }
  const ProcessResult process = TRY(compile_again(*m_env, *m_trial));
  return Sample{metric == Metric::compile_time ? to_ns(process.wall) : static_cast<double>(process.peak_rss),
                process.wall};
}

Result<Sample> Meter::sample_latency() {
  if (is_instrumented()) {
    return bad_input("this runtime has console tracing, which slows it, so it cannot give a latency; use "
                     "kernel_time, or a plain build");
  }
  const auto started = Clock::now();
  const Duration others_before = host_busy_time() - own_cpu_time();
  const Schedule& schedule = m_calibration.schedule;
  Job job = benchmark_job(m_runner, schedule);
  job.core = m_core;
  const BenchmarkRun run = TRY(run_benchmark(m_runner, job, schedule));
  const Duration cost = Clock::now() - started;
  m_elapsed += cost;
  m_others_busy += host_busy_time() - own_cpu_time() - others_before - run.process.cpu;
  m_latencies.push_back(run.sample_ns());
  m_cores_used.push_back(run.cores_used());
  return Sample{m_latencies.back(), cost};
}

Result<Sample> Meter::sample_kernel_time() {
  const KernelProfile profiled = TRY(m_profiler.profile());
  if (profiled.profile.status != ProfileStatus::complete) {
    return fail(ErrorKind::unavailable, "kernel time cannot be measured: {}", profiled.profile.reason);
  }
  Sample sample{.cost = profiled.cost};
  for (const KernelTime& kernel : profiled.kernels) {
    sample.value += to_ns(kernel.time);
  }
  return sample;
}

void Meter::record_latency() {
  if (m_latencies.empty()) {
    return;
  }
  const Schedule& schedule = m_calibration.schedule;
  // Behind a wrapper the work may be done by a process that is not ours, and would count as someone else's.
  const bool can_tell = m_elapsed >= k_shortest_look && m_trial->spec.device.transport.wrapper.empty() &&
                        Machine(m_trial->spec.device.transport).is_this_host();
  const double other_load = can_tell ? std::max(0.0, to_ns(m_others_busy) / to_ns(m_elapsed)) : 0;
  m_trial->result.latency = estimate_of(m_latencies);
  m_trial->result.measurement = {schedule.warmup * schedule.calls, schedule.timed * schedule.calls,
                                 median(m_cores_used), m_calibration.peak_device_bytes, other_load};
  if (other_load > k_busy_share * static_cast<double>(online_cores())) {
    m_trial->warn(fmt::format("the host was busy: other work used {:.1f} of {} during the measurement",
                              other_load, count_of(online_cores(), "core")));
  }
}

Result<> Meter::record_kernels() {
  auto profiled = m_profiler.profile();
  if (!profiled && profiled.error().kind == ErrorKind::interrupted) {
    return Failed(profiled.error());
  }
  CaseResult& result = m_trial->result;
  if (profiled) {
    m_profiles.push_back(std::move(*profiled));
    std::ranges::sort(m_profiles, {}, [](const KernelProfile& one) { return one.profile.call; });
    const KernelProfile& typical = m_profiles[(m_profiles.size() - 1) / 2];
    result.profile = typical.profile;
    result.kernels = typical.kernels;
  } else if (m_profiles.empty()) {
    result.profile = Profile{.status = ProfileStatus::failed, .reason = profiled.error().message};
  }
  return {};
}

Result<> Meter::record_full_trace() {
  const Result<std::string> file = m_profiler.save_full_trace();
  m_trial->result.trace =
    file ? FullTrace{ProfileStatus::complete, *file} : FullTrace{.reason = file.error().message};
  return check_interrupt();
}

Result<double> exact_value(const CaseRun& trial, Metric metric) {
  const Compilation& compilation = trial.module.compilation;
  if (metric == Metric::module_size) {
    return static_cast<double>(compilation.module_bytes);
  }
  if (!compilation.dispatch_count) {
    return bad_input(
      "only the compiler knows a module's dispatch count; name the model's source, not its module");
  }
  return static_cast<double>(*compilation.dispatch_count);
}

} // namespace paceline
