#include "stages/roofline/probe.hpp"

#include "base/hash.hpp"
#include "iree/flags/compiler_flags.hpp"
#include "iree/probe_module.hpp"
#include "record/record_json.hpp"
#include "stages/measure/benchmark.hpp"
#include "stages/measure/scheduling.hpp"
#include "stages/prepare/compile.hpp"

namespace paceline {
namespace {

Flags flags_for_probe(const Case& spec) {
  Flags flags{.compile = target_flags_among(spec.flags.compile),
              .run = worker_flags_among(merge_flags(spec.flags.run, spec.flags.benchmark))};
  if (is_cpu(spec.device)) { // or page faults would pass for slow memory
    flags.run.append(flags_to_reuse_memory());
  }
  if (is_cpu(spec.device) && !has_foreign_cpu(spec.device)) { // probe the real CPU, whatever the target
    flags.compile = with_cpu_defaults({});
  }
  return flags;
}

std::vector<ProbeFunction> functions_for(const CaseRun& run) {
  constexpr std::uint64_t k_elements_for_core = 1U << 17U;
  constexpr std::uint64_t k_cores_for_gpu = 64; // as far as the size of the work goes
  const DeviceSpec& device = run.spec().device;
  const std::uint64_t cores = has_workers(device) ? run.placement.value_or(Placement()).device.cores : 1;
  return probe_functions(k_elements_for_core *
                         (is_cpu(device) ? std::max<std::uint64_t>(cores, 1) : k_cores_for_gpu));
}

std::string source_of(const std::vector<ProbeFunction>& functions) {
  std::string source;
  for (const ProbeFunction& function : functions) {
    source += function.source;
  }
  return source;
}

std::string key_of(const CaseRun& run) {
  const DeviceSpec& device = run.spec().device;
  const DeviceIdentity identity = run.placement.value_or(Placement()).device;
  const Flags flags = flags_for_probe(run.spec());
  return Hasher()
    .fields({source_of(functions_for(run)), Machine(device.transport).id(), device.driver, identity.name,
             identity.cpu, identity.governor, join_numbers(device.transport.cores, ",")})
    .fields(device.transport.wrapper)
    .fields(device.before)
    .fields(flags.compile.words())
    .fields(flags.run.words())
    .finish();
}

// In operations or bytes per second. The best of many short bursts is the one that nothing disturbed.
Result<double> best_rate(const ProbeFunction& function, ModuleCall call, const CaseRun& run, CaseLog& log) {
  constexpr int k_processes = 3;
  call.call.function = function.name;
  for (const std::string& input : function.inputs) {
    call.call.inputs.push_back(TRY(parse_value(input)));
  }
  ModuleRunner runner = TRY(ModuleRunner::open(call, run.toolchain(), run.env(), log));
  const ExclusiveLease lease = TRY(runner.machine().reserve(run.env().locks));
  Nanoseconds best = 1h;
  Schedule schedule;
  for (int process = 0; process < k_processes; ++process) {
    const Job job = steadied(benchmark_job(runner, schedule), call.device, std::nullopt);
    for (const Repetition& repetition : TRY(run_benchmark(runner, job, schedule, lease)).timed) {
      best = std::min(best, Nanoseconds(std::max(repetition.real_ns, 1.0)));
    }
    schedule = schedule_for(std::chrono::ceil<Duration>(best), 100ms);
  }
  return static_cast<double>(function.amount) / Seconds(best).count();
}

} // namespace

std::optional<Peaks> remembered_peaks(const CaseRun& run) {
  const std::optional<Entry> entry = run.env().artifacts.find(Section::notes, key_of(run));
  const Peaks peaks = entry ? peaks_from_json(entry->facts).value_or(Peaks()) : Peaks();
  return peaks.flops_per_second > 0 ? std::optional(peaks) : std::nullopt;
}

Result<Peaks> probe_device(const CaseRun& run, const Deadline& deadline) {
  Env& env = run.env();
  env.progress.working_on("probing the limits of " + run.spec().device.name);
  const std::vector<ProbeFunction> functions = functions_for(run);
  const Flags flags = flags_for_probe(run.spec());
  CaseLog log; // keeps the probe's commands out of the case's log
  const Module module = TRY(compile({.compiler = run.toolchain().compiler,
                                     .source = TRY(stored_source(source_of(functions), env)),
                                     .flags = flags.compile,
                                     .label = "probe",
                                     .dispatches = Dispatches::uncounted,
                                     .deadline = deadline},
                                    env, log));
  const ModuleCall call{
    .device = run.spec().device, .flags = flags, .module = module.file, .deadline = deadline};
  Peaks peaks;
  for (const ProbeFunction& function : functions) {
    const double rate = TRY(best_rate(function, call, run, log));
    if (function.working_set == 0) {
      peaks.flops_per_second = rate;
    } else {
      peaks.bandwidths.push_back({function.working_set, rate});
    }
  }
  peaks = best_of(std::move(peaks), remembered_peaks(run).value_or(Peaks()));
  ignore_error(env.artifacts.make(Section::notes, key_of(run),
                                  [&](const fs::path& /*folder*/) { return peaks_to_json(peaks); }));
  return peaks;
}

} // namespace paceline
