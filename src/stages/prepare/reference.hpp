#pragma once

// ONNX Runtime as a model's reference. Both functions do nothing for a model that has another.

#include "stages/shared/case_run.hpp"

namespace paceline {

// Makes its outputs for the trial's inputs the model's expected values.
Result<> expect_onnxruntime_outputs(Env& env, CaseRun& trial);

// Times it on this host as a yardstick. A failure is only a warning. The caller must have reserved the host.
Result<> time_onnxruntime(Env& env, CaseRun& trial);

} // namespace paceline
