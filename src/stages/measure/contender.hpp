#pragma once

#include "stages/execute/verify.hpp"
#include "stages/measure/meter.hpp"

namespace paceline {

// A prepared trial as one side of comparisons. Each step charges its failure to the trial, and says whether
// that is still alive.
class Contender {
public:
  Contender(Env& env, CaseRun& trial) : m_env(env), m_trial(trial) {}

  CaseRun& trial() const { return m_trial; }

  // Calls the function once and checks its outputs, which it keeps for check_against().
  bool verify();
  // The outputs stay unchecked, with a warning, if the two sides are given different inputs.
  bool check_against(const Contender& base, std::string_view name);
  void drop_outputs() { m_outputs.clear(); }

  // Whether measuring could only show noise.
  bool is_identical_to(const Contender& other, Metric metric) const;

  // Calibrates both sides, and has them measure in the same way.
  static bool align(Contender& base, Contender& head, Metric metric);
  // The rest need that to have been done.
  bool is_instrumented() const { return m_meter->is_instrumented(); }
  Sampler sampler(Metric metric); // of any metric
  void record_latency();
  // Profiles both sides in turns.
  static void record_kernels(Contender& base, Contender& head);

private:
  bool alone_on_host(const std::function<Result<>()>& work);

  Env& m_env;
  CaseRun& m_trial;
  std::optional<ModuleRunner> m_runner; // until the meter takes it
  std::unique_ptr<Meter> m_meter;
  Outputs m_outputs;
};

} // namespace paceline
