#include "workflows/run.hpp"

#include "base/interrupt.hpp"
#include "base/parallel.hpp"
#include "iree/sanitize.hpp"
#include "record/outcome.hpp"
#include "stages/execute/verify.hpp"
#include "stages/measure/measure.hpp"
#include "stages/prepare/prepare.hpp"
#include "stages/repro/repro.hpp"
#include "stages/roofline/roofline.hpp"
#include "workflows/explain_later.hpp"
#include "workflows/history_limits.hpp"

namespace paceline {
namespace {

Result<> verify_and_measure(CaseRun& run, const std::optional<Limit>& from_history, std::size_t gates) {
  if (run.prepared.module.is_lone_executable && run.spec().limits.empty()) {
    const char* const why = "it is a hal.executable, so it was compiled but not run";
    run.log.warn(why);
    run.checked.verification.reason = why;
    return {};
  }
  ModuleRunner runner = TRY(open_runner(run));
  TRY(verify(run, runner));
  if (is_sanitized_build(runner.runtime().benchmark_module)) {
    run.log.warn("its runtime is built with a sanitizer, so it is not timed");
    return {};
  }
  std::vector<Limit> limits = run.spec().limits;
  if (from_history) {
    limits.push_back(*from_history);
  }
  const ExclusiveLease lease = TRY(reserve_machine(run));
  const auto meter = TRY(open_meter(run, std::move(runner), lease));
  return measure(run, *meter, limits, gates, lease);
}

// A missing device feature shows only when the module is loaded, so the fallback may be needed this late.
void run_or_fall_back(CaseRun& run, const std::optional<Limit>& from_history, std::size_t gates) {
  const Result<> done = verify_and_measure(run, from_history, gates);
  if (!done && done.error().kind == ErrorKind::unsupported && run.fall_back(done.error().message) &&
      prepare(run)) {
    ignore_error(verify_and_measure(run, std::nullopt, gates));
  }
}

CaseResult final_result(const CaseRun& run) {
  CaseResult result = run.result();
  if (const Case& spec = run.spec(); spec.xfail && !spec.skip) {
    apply_expectation(result, *spec.xfail);
  }
  mark_if_flaky(result);
  write_repro(run, result);
  return result;
}

bool has_more_to_find(const CaseResult& result, const RunRequest& request) {
  return (request.tuning && result.latency) ||
         (request.explain.enabled && (needs_explaining(result) || result.latency || result.kernel_time));
}

void find_more(CaseRun& run, CaseResult& result, const RunRequest& request) {
  const Clock::time_point deadline = waking_time() + request.explain.budget;
  if (request.explain.enabled && needs_explaining(result)) {
    explain_alone(run, result, request.explain);
  }
  if (request.tuning && result.latency) {
    tune(run, result, *request.tuning, deadline);
  } else if (run.spec().trace == TraceLevel::off && result.latency) {
    result.warnings.emplace_back("--explain has no kernels to show with --trace off");
  } else if (!result.kernels.empty()) {
    run.env().progress.begin("explaining " + result.id, k_unknown_steps);
    add_work_and_floors(result, run, deadline);
  }
}

std::string summary_of(const CaseResult& result) {
  return fmt::format("{}: {}{}", result.id, name_of(result.outcome()),
                     result.latency ? ", " + format_duration(result.latency->median) : "");
}

} // namespace

void run_cases(RunRequest request, Env& env, const ResultSink& sink) {
  for (CaseStart& start : request.cases) {
    start.seeks_compile_failure = request.explain.enabled;
  }
  std::vector<CaseRun> runs = start_runs(std::move(request.cases), env);
  std::vector<std::optional<Limit>> from_history(runs.size());
  if (request.history) {
    from_history = limits_from_history(*request.history, runs);
  }
  std::size_t gates = request.gates;
  for (const std::optional<Limit>& limit : from_history) {
    gates += limit ? request.shards : 0;
  }
  prepare_all(runs, env);

  ExplainLater later;
  const auto finish = [&](std::size_t position) {
    CaseRun& run = runs[position];
    const CaseResult result = final_result(run);
    if (has_more_to_find(result, request)) {
      later.add(position, result, [&](CaseResult& own) { find_more(run, own, request); });
    } else {
      run.checked.missed.reset();
    }
    sink(position, result);
    return summary_of(result);
  };
  std::map<std::string, std::vector<std::size_t>> by_machine;
  for (std::size_t position = 0; position < runs.size(); ++position) {
    if (const CaseRun& run = runs[position]; run.is_alive()) {
      by_machine[Machine(run.spec().device.transport).id()].push_back(position);
    } else if (!run.was_interrupted()) {
      finish(position);
    }
  }
  env.progress.begin("measuring", static_cast<std::size_t>(std::ranges::count_if(runs, &CaseRun::is_alive)));
  parallel_for(by_machine.size(), by_machine.size(), [&](std::size_t index) {
    for (const std::size_t position :
         std::next(by_machine.begin(), static_cast<std::ptrdiff_t>(index))->second) {
      if (interrupt_signal() != 0) {
        return;
      }
      CaseRun& run = runs[position];
      env.progress.working_on(run.id());
      run_or_fall_back(run, from_history[position], gates);
      if (run.was_interrupted()) {
        return;
      }
      env.progress.step_done(finish(position));
    }
  });
  later.explain_all(request.before_explaining, sink);
}

} // namespace paceline
