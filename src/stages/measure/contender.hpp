#pragma once

#include "stages/execute/verify.hpp"
#include "stages/measure/meter.hpp"

namespace paceline {

// A prepared trial as one side of comparisons. Each step charges its failure to the trial, and says whether
// that is still alive.
class Side {
public:
  Side(Context& context, Trial& trial) : m_context(context), m_trial(trial) {}

  Trial& trial() const { return m_trial; }

  // Calls the function once and checks its outputs, which it keeps for check_against().
  bool verify();
  // The outputs stay unchecked, with a warning, if the two sides are given different inputs.
  bool check_against(const Side& base, std::string_view name);
  void drop_outputs() { m_outputs.clear(); }

  // Whether measuring could only show noise.
  bool is_identical_to(const Side& other, Metric metric) const;

  // Calibrates both sides, and has them measure in the same way.
  static bool align(Side& base, Side& head, Metric metric);
  // The rest need that to have been done.
  bool is_instrumented() const { return m_meter->is_instrumented(); }
  Sampler sampler(Metric metric); // of any metric
  void record_latency();
  // Profiles both sides in turns.
  static void record_kernels(Side& base, Side& head);

private:
  bool alone_on_host(const std::function<Result<>()>& work);

  Context& m_context;
  Trial& m_trial;
  std::optional<Runner> m_runner; // until the meter takes it
  std::unique_ptr<Meter> m_meter;
  Outputs m_outputs;
};

} // namespace paceline
