#pragma once

// One benchmark process under one kind of instrumentation.

#include "stages/measure/benchmark.hpp"
#include "trace/capture.hpp"

namespace paceline {

struct CapturedRun {
  BenchmarkRun benchmark;
  Capture capture;
  fs::path file; // on this host until the runner's next job; empty for console output
};

// Flushing often lets a call of any length fit the runtime's buffer, but loses the marks between calls.
enum class Flushing : std::uint8_t { at_the_end, often };

Result<CapturedRun> capture_natively(ModuleRunner& runner, const Schedule& schedule, Flushing flushing,
                                     std::optional<int> core, const ExclusiveLease& lease);

// `runner` has a runtime with Tracy or console tracing. `plain` is the calibration of the untraced runtime.
Result<CapturedRun> capture_traced(ModuleRunner& runner, const Schedule& schedule, const Calibration& plain,
                                   const ReadOptions& options, const ExclusiveLease& lease);

} // namespace paceline
