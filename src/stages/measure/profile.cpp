#include "stages/measure/profile.hpp"

#include "base/enum.hpp"
#include "trace/kernel_table.hpp"
#include "trace/read_capture.hpp"

#include <numeric>

namespace paceline {
namespace {

// One call in each repetition, so that the tool's times and the capture's iterations line up.
Schedule profile_schedule(const Calibration& calibration) {
  constexpr std::uint64_t k_most_calls = 200;
  const Schedule& plain = calibration.schedule;
  return {1, std::min(plain.warmup * plain.calls, k_most_calls),
          std::min(2 * plain.timed * plain.calls, k_most_calls)};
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

} // namespace

Profiler::Profiler(ModuleRunner& plain, const Calibration& calibration)
  : m_plain(plain), m_calibration(calibration), m_schedule(profile_schedule(calibration)) {}

void Profiler::use_schedule(const Schedule& plain) {
  m_calibration.schedule = plain;
  m_schedule = profile_schedule(m_calibration);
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
  return capture_natively(m_plain, m_schedule, Flushing::at_the_end, lease);
}

Result<CapturedRun> Profiler::run_traced(const ExclusiveLease& lease) {
  if (!m_traced && !m_calibration.prints_zones) {
    m_traced = TRY(m_plain.traced());
  }
  return capture_traced(m_traced ? *m_traced : m_plain, m_schedule, m_calibration.call,
                        {.kernel_zone = m_plain.device().kernel_zone}, lease);
}

KernelProfile Profiler::summarise(const CapturedRun& run, Marks marks) const {
  const Capture& capture = run.capture;
  KernelProfile result{.profile = {ProfileStatus::complete, std::string(name_of(capture.format))},
                       .cost = run.benchmark.process.wall};
  Profile& profile = result.profile;
  profile.lost_events = capture.lost_events + capture.unfinished_events;
  if (capture.dispatches.empty()) {
    const std::string& zone = m_plain.device().kernel_zone;
    profile.status = ProfileStatus::unavailable;
    profile.reason =
      zone.empty() ? "the capture holds no kernel: the model runs none, or the driver needs a `kernel_zone`"
                   : fmt::format("the capture has no zone named {}", zone);
    if (capture.format == CaptureFormat::ireeprof && is_cpu(m_plain.device())) {
      profile.reason = "it has no kernels";
    }
    return result;
  }

  // Without marks between the calls, all of them count, the warm-up too.
  const TypicalCalls typical = typical_calls(run.benchmark.timed, m_schedule.warmup);
  const std::uint64_t all_calls = m_schedule.warmup + m_schedule.timed;
  const bool has_marks = marks == Marks::kept && capture.iterations.size() == all_calls;
  const KernelTable table = kernel_table(
    capture, has_marks ? [&](std::uint32_t iteration) { return typical.iterations.contains(iteration); }
                       : IterationFilter());
  const auto calls =
    static_cast<double>((has_marks ? typical.iterations.size() : all_calls) * m_plain.batch_size());
  result.kernels = per_call(table, calls);

  // A zone that stays open when the program exits, such as that of main(), costs no kernel.
  const bool lacks_kernels = capture.lost_events > 0 || !capture.damage.empty() || capture.lacks_kernels ||
                             (capture.unfinished_events > 0 && capture.zones.empty());
  if (lacks_kernels) {
    profile.status = ProfileStatus::partial;
    profile.reason = fmt::format("{}, so the kernel times are too low", describe_gaps(capture).value_or(""));
  } else if (capture.has_clock()) {
    profile.call = typical.mean;
    profile.outside_kernels = std::max(typical.mean - from_ns(to_ns(table.in_kernels) / calls), 0ns);
  }
  return result;
}

Result<KernelProfile> Profiler::profile(const ExclusiveLease& lease) {
  if (!route()) {
    return KernelProfile{
      {.reason = "this takes a runtime that is built with tracing; name its folder with --traced-runtime"}};
  }
  if (route() != CaptureFormat::ireeprof) {
    return summarise(TRY(run_traced(lease)), Marks::kept);
  }
  const CapturedRun run = TRY(run_native(lease));
  if (run.capture.lost_events == 0) {
    return summarise(run, Marks::kept);
  }
  // One call outgrew the runtime's buffer.
  KernelProfile again =
    summarise(TRY(capture_natively(m_plain, m_schedule, Flushing::often, lease)), Marks::lost);
  again.cost += run.benchmark.process.wall;
  return again;
}

Result<> Profiler::save_full_trace(const fs::path& module, const std::string& name,
                                   const ExclusiveLease& lease) {
  if (m_plain.runtime().traced_benchmark_module.empty()) {
    return fail(ErrorKind::unavailable,
                "this takes a runtime that is built with Tracy; name its folder with --traced-runtime");
  }
  ModuleRunner runner = TRY(m_plain.traced(module));
  const CapturedRun run = TRY(capture_traced(runner, m_schedule, m_calibration.call, {}, lease));
  if (run.file.empty()) {
    return fail(ErrorKind::unavailable,
                "the traced runtime prints to the console, and is not built with Tracy");
  }
  return move_file(run.file, TRY(m_plain.env().out.claim(name)));
}

} // namespace paceline
