#include "stages/prepare/prepare.hpp"

#include "base/parallel.hpp"
#include "stages/prepare/bind.hpp"
#include "stages/prepare/compile.hpp"
#include "stages/prepare/fetch.hpp"
#include "stages/prepare/import.hpp"
#include "stages/prepare/reference.hpp"
#include "stages/shared/device_pool.hpp"

namespace paceline {

bool prepare(Env& env, CaseRun& trial, Devices devices) {
  return attempt(env, trial, [&]() -> Result<> {
    if (devices == Devices::check) {
      TRY(check_device(env, trial));
    }
    TRY(fetch(env, trial));
    TRY(import_onnx(env, trial));
    TRY(compile(env, trial));
    TRY(bind(env, trial));
    TRY(compile_for_trace(env, trial));
    return expect_onnxruntime_outputs(env, trial);
  });
}

void prepare_all(Env& env, std::vector<CaseRun>& trials, Devices devices) {
  env.progress.begin("compiling", trials.size());
  parallel_for(trials.size(), env.settings.jobs, [&](std::size_t index) {
    CaseRun& trial = trials[index];
    env.progress.working_on(trial.result.id);
    prepare(env, trial, devices);
    const Compilation& compilation = trial.module.compilation;
    env.progress.step_done(
      compilation.time && !compilation.cached
        ? fmt::format("{}: compiled in {}", trial.result.id,
                      format_duration(std::chrono::duration_cast<Duration>(*compilation.time)))
        : "");
  });
}

} // namespace paceline
