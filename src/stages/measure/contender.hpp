#pragma once

#include "stages/execute/verify.hpp"
#include "stages/measure/meter.hpp"
#include "trace/call_changes.hpp"

namespace paceline {

// A prepared case as one side of comparisons. A step that fails ends the case and returns false.
class Contender {
public:
  explicit Contender(CaseRun& run) : m_run(run) {}
  Contender(const Contender&) = delete; // its samplers refer to it
  Contender& operator=(const Contender&) = delete;

  CaseRun& run() const { return m_run; }

  // Calls the function once and checks its outputs, which it keeps for check_against().
  bool verify();
  // The outputs stay unchecked, with a warning, if the two sides are given different inputs.
  bool check_against(const Contender& base, const std::string& name,
                     Authority authority = Authority::computed);
  void drop_outputs() { m_outputs.clear(); }

  // Whether measuring could only show noise.
  bool is_identical_to(const Contender& other, Metric metric) const;

  // A hash of all that a measurement of `metric` depends on. Nothing if some of that cannot be seen.
  std::optional<std::string> fingerprint(Metric metric) const;

  // Calibrates both sides, and has them measure in the same way.
  static bool align(Contender& base, Contender& head, Metric metric);
  // The functions below need align() to have been called.
  bool is_instrumented() const { return m_meter->is_instrumented(); }
  static Samplers samplers(Contender& base, Contender& head, Metric metric);
  // Stores the times sampled so far in the run, and measures its memory.
  void keep_figures();
  // Profiles the case, and stores the kernel table in the run.
  void keep_profile();
  // Profiles both sides in turns, until it is clear what changed or the budget is spent. Nothing if a side
  // has no whole profile.
  static std::optional<CallChanges> find_changes(Contender& base, Contender& head);

private:
  Result<> call_once();
  Result<> calibrate();
  Result<> recalibrate();
  std::optional<Sample> sample(Metric metric);
  // Takes one profile, and adds it to `profiles` if it is complete.
  std::optional<Sample> sample_profile(std::vector<CallProfile>& profiles);
  // Calls `work` while holding exclusive leases on the machines of both sides.
  static bool together(Contender& base, Contender& head, Phase phase, const std::function<bool()>& work);

  CaseRun& m_run;
  std::optional<ModuleRunner> m_runner; // until the meter takes it
  std::unique_ptr<Meter> m_meter;
  Outputs m_outputs;
  const ExclusiveLease* m_lease = nullptr; // within together()
};

} // namespace paceline
