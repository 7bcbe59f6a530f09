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

// With `flush_often`, a call of any length fits the runtime's buffer, but the marks between calls are lost.
Result<CapturedRun> capture_natively(ModuleRunner& runner, const Schedule& schedule, std::string_view mode,
                                     bool flush_often = false);

// `runner` has a traced runtime, of Tracy or of the console provider. `call` is about how long one call
// takes.
Result<CapturedRun> capture_traced(Env& env, ModuleRunner& runner, const Schedule& schedule, Duration call,
                                   const ReadOptions& options);

} // namespace paceline
