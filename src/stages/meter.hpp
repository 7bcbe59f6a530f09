#pragma once

#include "stages/profile.hpp"

namespace paceline {

struct Sample {
  double value = 0;
  Duration cost{}; // the time that it took to get
};

// Takes samples of a trial's metrics, each from a fresh process. The caller must have reserved the host.
class Meter {
public:
  // Calibrates.
  static Result<Meter> open(Context& context, Trial& trial, Runner runner);

  // Not for the metrics that exact_value() gives.
  Result<Sample> sample(Metric metric);

  // Writes the latency so far to the trial's result, with the conditions under which it was taken.
  void record_latency();
  // Writes the kernel table there. A profile that fails costs only the table.
  Result<> record_kernels();

private:
  Meter(Context& context, Trial& trial, Runner runner, const Calibration& calibration);

  Result<Sample> sample_latency();
  Result<Sample> sample_kernel_time();

  Context* m_context;
  Trial* m_trial;
  Runner m_runner;
  Calibration m_calibration;
  std::vector<double> m_latencies;
  std::vector<double> m_cores_used;
  Duration m_elapsed{};
  Duration m_others_busy{};
};

// Size and dispatch count are the same every time, and need no samples.
bool is_exact(Metric metric);
Result<double> exact_value(const Trial& trial, Metric metric);

} // namespace paceline
