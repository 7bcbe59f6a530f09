#include "stages/measure/profile.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "trace/read_capture.hpp"

namespace paceline {

// One call in each repetition, so that the tool's times and the capture's iterations line up.
Schedule Profiler::schedule() const {
  constexpr std::uint64_t k_most_calls = 200;
  const Schedule& plain = m_calibration.schedule;
  const std::uint64_t timed = std::min(2 * plain.timed * plain.calls, k_most_calls);
  if (m_plain.device().warmup > 0ns) {
    constexpr std::uint64_t k_most_asked_for = 10'000; // since each is captured too
    return {1, std::min(plain.warmup * plain.calls, k_most_asked_for), timed};
  }
  // A long call gets no separate warm-up. It is timed twice, and each kernel's faster time counts.
  const std::uint64_t warmup = plain.timed > 1 ? plain.warmup * plain.calls : 0;
  return {1, std::min(warmup, k_most_calls), timed};
}

bool Profiler::has_native() const {
  return m_plain.has_native_profile() && profiling_mode_of(driver_name(m_plain.device()));
}

bool Profiler::has_traced() const {
  return m_calibration.prints_zones || !m_plain.runtime().traced_benchmark_module.empty();
}

std::optional<CaptureFormat> Profiler::route() const {
  if (m_calibration.prints_zones) {
    return CaptureFormat::console;
  }
  if (has_native() && m_plain.device().kernel_zone.empty() && !(m_prefers_traced && has_traced())) {
    return CaptureFormat::ireeprof;
  }
  return has_traced() ? std::optional(CaptureFormat::tracy) : std::nullopt;
}

Result<CapturedRun> Profiler::run_native(const ExclusiveLease& lease) {
  return capture_natively(m_plain, schedule(), Flushing::at_the_end, m_calibration.core, lease);
}

Result<CapturedRun> Profiler::run_traced(const ExclusiveLease& lease) {
  if (!m_traced && !m_calibration.prints_zones) {
    m_traced = TRY(m_plain.traced());
  }
  return capture_traced(m_traced ? *m_traced : m_plain, schedule(), m_calibration,
                        {.kernel_zone = m_plain.device().kernel_zone}, lease);
}

KernelProfile Profiler::summarise(const CapturedRun& run, Marks marks) const {
  const Capture& capture = run.capture;
  KernelProfile result{.profile = {ProfileStatus::complete, std::string(name_of(capture.format))},
                       .cost = run.benchmark.process.wall};
  Profile& profile = result.profile;
  profile.lost_events = capture.lost_events + capture.unfinished_events;
  const bool runs_no_kernel = capture.format == CaptureFormat::ireeprof && is_cpu(m_plain.device());
  if (capture.dispatches.empty()) {
    const std::string& zone = m_plain.device().kernel_zone;
    profile.status = ProfileStatus::unavailable;
    profile.reason =
      zone.empty() ? "the capture holds no kernel: the model runs none, or the driver needs a `kernel_zone`"
                   : fmt::format("the capture has no zone named {}", zone);
    profile.reason = runs_no_kernel ? "it has no kernels" : profile.reason;
    if (capture.overhead.empty() || !zone.empty() || !is_cpu(m_plain.device())) {
      return result;
    }
  }

  CapturedCalls calls{.warmup = schedule().warmup,
                      .batch_size = m_plain.batch_size(),
                      .quantile = undisturbed_quantile(m_plain.device())};
  for (const Repetition& repetition : run.benchmark.timed) {
    calls.timed.push_back(from_ns(repetition.real_ns * static_cast<double>(calls.batch_size)));
  }
  calls.are_marked = marks == Marks::kept && capture.iterations.size() == calls.warmup + calls.timed.size();
  CallProfile times = undisturbed_call(capture, calls);

  // A zone that is still open when the program exits, such as that of main(), does not mean that a kernel was
  // lost.
  const bool lacks_kernels = capture.lost_events > 0 || !capture.damage.empty() || capture.lacks_kernels ||
                             (capture.unfinished_events > 0 && capture.zones.empty());
  if (lacks_kernels) {
    profile.status = ProfileStatus::partial;
    profile.reason = fmt::format("{}, so the kernel times are too low", describe_gaps(capture).value_or(""));
    times = {std::move(times.kernels)};
  }
  result.set_times(std::move(times));
  return result;
}

Result<KernelProfile> Profiler::profile_by(CaptureFormat route, const ExclusiveLease& lease) {
  if (route != CaptureFormat::ireeprof) {
    return summarise(TRY(run_traced(lease)), Marks::kept);
  }
  const CapturedRun run = TRY(run_native(lease));
  if (run.capture.lost_events == 0) {
    return summarise(run, Marks::kept);
  }
  // One call outgrew the runtime's buffer.
  KernelProfile again = summarise(
    TRY(capture_natively(m_plain, schedule(), Flushing::often, m_calibration.core, lease)), Marks::lost);
  again.cost += run.benchmark.process.wall;
  return again;
}

// On local-sync only Tracy tells copies from fills. On local-task from 3.12, only the native profile does.
Result<> Profiler::tell_copies_from_fills(KernelProfile& profiled, const ExclusiveLease& lease) {
  using enum Overhead;
  constexpr double k_worth_a_capture = 0.02; // of the call
  Profile& profile = profiled.profile;
  const bool is_native = route() == CaptureFormat::ireeprof;
  if (profile.overhead[copy_or_fill] <= k_worth_a_capture * profile.call.value_or(0ns) ||
      !(is_native ? has_traced() : has_native())) {
    return {};
  }
  // If there are both copies and fills, their split is measured each time. The error of a reused split would
  // look like a consistent change.
  if (!m_second_opinion ||
      std::min(m_second_opinion->overhead[copy], m_second_opinion->overhead[fill]) > k_shortest_transfer) {
    const auto second = profile_by(is_native ? CaptureFormat::tracy : CaptureFormat::ireeprof, lease);
    TRY(check_interrupt());
    m_second_opinion = second ? second->profile : Profile();
    profiled.cost += second ? second->cost : 0ns;
  }
  if (m_second_opinion->call) {
    profile.overhead = sorted_like(profile.overhead, m_second_opinion->overhead);
  }
  return {};
}

Result<KernelProfile> Profiler::profile(const ExclusiveLease& lease) {
  const std::optional<CaptureFormat> best = route();
  if (!best) {
    return KernelProfile{
      {.reason = "it needs a runtime that is built with tracing; name its folder with --traced-runtime"}};
  }
  KernelProfile profiled = TRY(profile_by(*best, lease));
  TRY(tell_copies_from_fills(profiled, lease));
  return profiled;
}

Result<> Profiler::save_full_trace(const fs::path& module, const std::string& name,
                                   const ExclusiveLease& lease) {
  if (m_plain.runtime().traced_benchmark_module.empty()) {
    return fail(ErrorKind::unavailable,
                "it needs a runtime that is built with Tracy; name its folder with --traced-runtime");
  }
  ModuleRunner runner = TRY(m_plain.traced(module));
  const CapturedRun run = TRY(
    capture_traced(runner, schedule(), m_calibration, {.kernel_zone = m_plain.device().kernel_zone}, lease));
  if (run.file.empty()) {
    return fail(ErrorKind::unavailable,
                "the traced runtime prints to the console, and is not built with Tracy");
  }
  if (run.capture.dispatches.empty() && !is_cpu(m_plain.device())) {
    m_plain.log().warn(
      "the full trace has no kernel: the model runs none, or this driver marks none for Tracy");
  }
  return move_file(run.file, TRY(m_plain.env().out.claim(name)));
}

} // namespace paceline
