#include "stages/prepare/prepare.hpp"

#include "base/parallel.hpp"
#include "stages/prepare/bind.hpp"
#include "stages/prepare/compile.hpp"
#include "stages/prepare/fetch.hpp"
#include "stages/prepare/import.hpp"
#include "stages/prepare/reference.hpp"
#include "stages/shared/device_pool.hpp"

namespace paceline {

bool prepare(Context& context, Trial& trial, Devices devices) {
  return attempt(context, trial, [&]() -> Result<> {
    if (devices == Devices::check) {
      TRY(check_device(context, trial));
    }
    TRY(fetch(context, trial));
    TRY(import_onnx(context, trial));
    TRY(compile(context, trial));
    TRY(bind(context, trial));
    TRY(compile_for_trace(context, trial));
    return expect_onnxruntime_outputs(context, trial);
  });
}

void prepare_all(Context& context, std::vector<Trial>& trials, Devices devices) {
  context.progress.begin("compiling", trials.size());
  parallel_for(trials.size(), context.settings.jobs, [&](std::size_t index) {
    Trial& trial = trials[index];
    context.progress.working_on(trial.result.id);
    prepare(context, trial, devices);
    const Compilation& compilation = trial.module.compilation;
    context.progress.step_done(
      compilation.time && !compilation.cached
        ? fmt::format("{}: compiled in {}", trial.result.id,
                      format_duration(std::chrono::duration_cast<Duration>(*compilation.time)))
        : "");
  });
}

} // namespace paceline
