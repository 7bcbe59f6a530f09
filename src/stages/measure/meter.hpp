#pragma once

#include "stages/measure/profile.hpp"
#include "stats/paired_sampler.hpp"

namespace paceline {

// Takes samples of a trial's metrics, each from a fresh process. The caller must have reserved the host.
class Meter {
public:
  // Calibrates.
  static Result<std::unique_ptr<Meter>> open(Env& env, CaseRun& trial, ModuleRunner runner);

  // A runtime with console tracing can time kernels, but gives no latency.
  bool is_instrumented() const { return m_calibration.prints_zones; }
  Profiler& profiler() { return m_profiler; }
  ModuleRunner& runner() { return m_runner; }

  // Makes two meters measure in the same way, so that their samples can be compared.
  static Result<> align(Meter& base, Meter& head, Metric metric);

  // Not for the metrics that exact_value() gives.
  Result<Sample> sample(Metric metric);

  // Writes the latency so far to the trial's result, with the conditions under which it was taken.
  void record_latency();
  // Write the kernel table there, and a full trace. A capture that fails costs only itself. Each further
  // table is a candidate, and the one with the median time is kept.
  Result<> record_kernels();
  Result<> record_full_trace();

private:
  Meter(Env& env, CaseRun& trial, ModuleRunner runner, const Calibration& calibration);

  Result<Sample> sample_latency();
  Result<Sample> sample_kernel_time();

  Env* m_env;
  CaseRun* m_trial;
  ModuleRunner m_runner;
  Calibration m_calibration;
  std::optional<int> m_core;
  Profiler m_profiler;
  std::vector<KernelProfile> m_profiles;
  std::vector<double> m_latencies;
  std::vector<double> m_cores_used;
  Duration m_elapsed{};
  Duration m_others_busy{};
};

Result<double> exact_value(const CaseRun& trial, Metric metric);

} // namespace paceline
