#include "workflows/run.hpp"

#include "base/enum.hpp"
#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "iree/sanitize.hpp"
#include "record/outcome.hpp"
#include "stages/execute/verify.hpp"
#include "stages/measure/measure.hpp"
#include "stages/measure/trace_cost.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/prepare/reference.hpp"
#include "stages/repro/repro.hpp"
#include "stages/shared/device_pool.hpp"

namespace paceline {
namespace {

Result<> verify_and_measure(Env& env, CaseRun& trial, std::size_t gates) {
  ModuleRunner runner = TRY(ModuleRunner::open(env, trial));
  {
    const SharedLease lease = TRY(Machine(trial.spec.device.transport).share(env.progress));
    TRY(verify(env, trial, runner));
  }
  if (is_sanitized_build(runner.runtime().benchmark_module)) {
    trial.warn("its runtime is built with a sanitizer, so it is not timed");
    return {};
  }
  const ExclusiveLease lease = TRY(Machine(trial.spec.device.transport).reserve(env.progress));
  const auto meter = TRY(Meter::open(env, trial, std::move(runner)));
  Result<> measured = measure(env, trial, *meter, gates);
  if (trial.result.latency) {
    TRY(time_onnxruntime(env, trial));
    if (env.settings.trace_cost) {
      TRY(measure_trace_cost(env, trial, *meter));
    }
  }
  return measured;
}

// That a device lacks a feature shows only when the module is loaded.
void run_or_fall_back(Env& env, CaseRun& trial, std::size_t gates) {
  const auto work = [&] { return verify_and_measure(env, trial, gates); };
  attempt(env, trial, work);
  if (const auto failure = trial.result.failure(); failure && failure->kind == ErrorKind::unsupported &&
                                                   fall_back(trial, std::string(failure->message)) &&
                                                   prepare(env, trial)) {
    attempt(env, trial, work);
  }
}

std::string summary_of(const CaseResult& result) {
  return fmt::format("{}: {}{}", result.id, name_of(result.outcome()),
                     result.latency ? ", " + format_duration(result.latency->median) : "");
}

} // namespace

std::size_t count_gates(const std::vector<Case>& cases) {
  std::size_t gates = 0;
  for (const Case& spec : cases) {
    gates +=
      static_cast<std::size_t>(std::ranges::count_if(spec.limits, std::not_fn(is_exact), &Limit::metric));
  }
  return std::max<std::size_t>(gates, 1);
}

void run_cases(Env& env, std::vector<CaseRun>& trials, std::size_t gates, const ResultSink& sink) {
  const auto finish = [&](CaseRun& trial) {
    if (trial.spec.xfail && !trial.spec.skip) {
      apply_expectation(trial.result, *trial.spec.xfail);
    }
    mark_if_flaky(trial.result);
    write_repro(env, trial, trial.result);
    if (!trial.interrupted) {
      sink(static_cast<std::size_t>(&trial - trials.data()), trial.result);
    }
  };

  prepare_all(env, trials);
  std::map<std::string, std::vector<CaseRun*>> by_machine;
  for (CaseRun& trial : trials) {
    if (trial.alive()) {
      by_machine[Machine(trial.spec.device.transport).id()].push_back(&trial);
    } else {
      finish(trial);
    }
  }
  env.progress.begin("measuring", static_cast<std::size_t>(std::ranges::count_if(trials, &CaseRun::alive)));
  parallel_for(by_machine.size(), by_machine.size(), [&](std::size_t index) {
    for (CaseRun* trial : std::next(by_machine.begin(), static_cast<std::ptrdiff_t>(index))->second) {
      if (interrupt_signal() != 0) {
        return;
      }
      env.progress.working_on(trial->result.id);
      run_or_fall_back(env, *trial, gates);
      finish(*trial);
      env.progress.step_done(trial->interrupted ? "" : summary_of(trial->result));
    }
  });
}

} // namespace paceline
