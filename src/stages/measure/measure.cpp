#include "stages/measure/measure.hpp"

#include "base/interrupt.hpp"
#include "stages/frontends/reference.hpp"
#include "stages/measure/limits.hpp"
#include "stages/measure/trace_cost.hpp"
#include "stages/prepare/prepare.hpp"

namespace paceline {
namespace {

// The reference runtime is timed on this host, so a remote device gets no yardstick. A failure is only a
// warning.
Result<std::optional<Yardstick>> yardstick_for(const CaseRun& run, const ExclusiveLease& lease,
                                               CaseLog& log) {
  if (run.spec().model.reference.runtime.empty() || is_compiled(run.spec().model) ||
      !lease.machine().is_this_host()) {
    return std::nullopt;
  }
  const auto yardstick = time_reference(run.prepared.model, run.prepared.call, run.spec(), lease, run.env());
  TRY(check_interrupt());
  if (!yardstick) {
    log.warn("the reference runtime could not be timed: " + yardstick.error().message);
    return std::nullopt;
  }
  return std::optional(*yardstick);
}

// Returns the last error, so that a limit that cannot be measured does not keep the others from being
// decided.
Result<std::optional<Error>> check_limits(CaseRun& run, Meter& meter, const std::vector<Limit>& limits,
                                          std::size_t gates,
                                          const std::map<Metric, std::vector<double>>& taken,
                                          const ExclusiveLease& lease) {
  std::optional<Error> unchecked;
  for (const Limit& limit : limits) {
    const StoppingRule rule{.budget = run.env().settings.budget, .limit = limit.bound, .gates = gates};
    const auto samples = taken.contains(limit.metric) ? taken.at(limit.metric) : std::vector<double>();
    if (const auto checked = check_limit(limit, samples, rule, meter, lease)) {
      run.measured.limits.push_back(*checked);
    } else {
      unchecked = checked.error();
    }
  }
  TRY(check_interrupt());
  return unchecked;
}

} // namespace

Result<ExclusiveLease> reserve_machine(CaseRun& run) {
  return run.step(Stage::measure,
                  [&] { return Machine(run.spec().device.transport).reserve(run.env().locks); });
}

Result<std::unique_ptr<Meter>> open_meter(CaseRun& run, ModuleRunner runner, const ExclusiveLease& lease) {
  const ModuleOrigin origin{compile_request_of(run), run.compilation().value_or(Compilation())};
  return run.step(Stage::measure, [&] { return Meter::open(std::move(runner), origin, lease); });
}

Result<> measure_memory(CaseRun& run, Meter& meter, const ExclusiveLease& lease) {
  run.measured.memory = TRY(run.step(Stage::measure, [&] { return meter.memory(lease); }));
  return {};
}

Result<> keep_full_trace(CaseRun& run, Meter& meter, const ExclusiveLease& lease) {
  if (run.spec().trace == TraceLevel::full) {
    run.measured.trace = TRY(run.step(
      Stage::measure, [&] { return meter.full_trace(run.prepared.debug_module, run.trace_name(), lease); }));
  }
  return {};
}

Result<> measure(CaseRun& run, Meter& meter, const std::vector<Limit>& limits, std::size_t gates,
                 const ExclusiveLease& lease) {
  const Settings& settings = run.env().settings;
  Measured& measured = run.measured;
  const Metric main = meter.is_instrumented() ? Metric::kernel_time : Metric::latency;
  StoppingRule rule{.budget = settings.budget, .width = settings.margin, .gates = gates};
  if (const auto limit = std::ranges::find(limits, main, &Limit::metric); limit != limits.end()) {
    rule.limit = limit->bound;
  }
  const auto sample = [&] { return meter.sample(main, lease); };
  const std::vector<double> samples =
    TRY(run.step(Stage::measure, [&] { return take_samples(rule, sample); }));
  measured.latency = meter.latency();
  if (meter.is_instrumented()) {
    run.log.warn("its runtime has console tracing, so it has a kernel time but no latency");
  }
  if (run.spec().trace != TraceLevel::off) {
    measured.profile = TRY(run.step(Stage::measure, [&] { return meter.profile_alone(lease); }));
  }
  TRY(keep_full_trace(run, meter, lease));
  const std::optional<Error> unchecked = TRY(run.step(
    Stage::measure, [&] { return check_limits(run, meter, limits, gates, {{main, samples}}, lease); }));
  measured.kernel_time = meter.kernel_time();
  TRY(measure_memory(run, meter, lease));
  if (measured.latency) {
    measured.yardstick = TRY(run.step(Stage::measure, [&] { return yardstick_for(run, lease, run.log); }));
  }
  if (measured.latency && settings.trace_cost) {
    measured.trace_costs =
      TRY(run.step(Stage::measure, [&] { return measure_trace_cost(meter, settings, lease); }));
  }
  // A limit that is exceeded is a finding, even if another could not be measured.
  if (const auto complaint = complaint_about(measured.limits)) {
    return run.fail_in(Stage::limit, *complaint);
  }
  if (unchecked) {
    return run.fail_in(Stage::measure, *unchecked);
  }
  return {};
}

} // namespace paceline
