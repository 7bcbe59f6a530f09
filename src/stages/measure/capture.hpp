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

// If it flushes often, a call of any length fits the runtime's buffer, but the marks between calls are lost.
enum class Flushing : std::uint8_t { at_the_end, often };

Result<CapturedRun> capture_natively(ModuleRunner& runner, const Schedule& schedule, Flushing flushing,
                                     std::optional<int> core, const ExclusiveLease& lease);

// `runner` has a traced runtime, of Tracy or of the console provider. `plain` is what the plain runtime took.
Result<CapturedRun> capture_traced(ModuleRunner& runner, const Schedule& schedule, const Calibration& plain,
                                   const ReadOptions& options, const ExclusiveLease& lease);

} // namespace paceline
