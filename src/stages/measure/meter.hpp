#pragma once

#include "stages/measure/profile.hpp"
#include "stages/prepare/compile.hpp"
#include "stats/paired_sampler.hpp"

namespace paceline {

// How a module came to be, for the metrics of compiling.
struct ModuleOrigin {
  CompileRequest request;
  Compilation compilation;
};

// Takes samples of a case's metrics, each from a fresh process. Every `lease` is on the device's machine,
// except that one on this host will do for a metric of compiling.
class Meter {
public:
  // Calibrates the case, which runs it.
  static Result<std::unique_ptr<Meter>> open(ModuleRunner runner, ModuleOrigin origin,
                                             const ExclusiveLease& lease);
  Meter(const Meter&) = delete; // its profiler refers to its runner
  Meter& operator=(const Meter&) = delete;

  // A runtime with console tracing can time kernels, but gives no latency.
  bool is_instrumented() const { return m_calibration.prints_zones; }
  Profiler& profiler() { return m_profiler; }
  ModuleRunner& runner() { return m_runner; }

  // Whether this side seems too slow to share a schedule with `rival`, which may be only noise.
  bool needs_recalibration(const Meter& rival) const;
  // Keeps the faster of the old and the new calibration, since interference only adds time.
  Result<> recalibrate(const ExclusiveLease& lease);
  // Makes two meters measure in the same way, so that their samples can be compared.
  static Result<> align(Meter& base, Meter& head, Metric metric);

  Result<Sample> sample(Metric metric, const ExclusiveLease& lease);

  // From the samples so far, if there are any. A busy host gets a warning.
  std::optional<Latency> latency();
  std::optional<Estimate> kernel_time() const;

  // A failure here does not fail the case, so these four return an error only on an interrupt.
  Result<std::optional<Memory>> memory(const ExclusiveLease& lease);
  Result<KernelProfile> profile(const ExclusiveLease& lease);
  // Like profile(), for a case outside a comparison, which is free to fall back to another kind of capture.
  Result<KernelProfile> profile_alone(const ExclusiveLease& lease);
  // `name` is below the output folder, and has no ending.
  Result<FullTrace> full_trace(const std::optional<Module>& debug_module, const std::string& name,
                               const ExclusiveLease& lease);

private:
  Meter(ModuleRunner runner, ModuleOrigin origin, const Calibration& calibration);

  Result<Sample> sample_latency(const ExclusiveLease& lease);
  Result<Sample> sample_kernel_time(const ExclusiveLease& lease);
  const Result<Memory>& counted_memory(const ExclusiveLease& lease);
  Result<Sample> sample_compile(Metric metric, const ExclusiveLease& lease);
  Result<Compilation> compile_again(const ExclusiveLease& lease);

  ModuleRunner m_runner;
  ModuleOrigin m_origin;
  Calibration m_calibration;
  int m_recalibrations = 0;
  Profiler m_profiler;
  std::optional<Result<Memory>> m_memory;
  std::vector<double> m_latencies;
  std::vector<double> m_kernel_times;
  std::vector<double> m_cores_used;
  Duration m_elapsed{};
  Duration m_others_busy{};
};

} // namespace paceline
