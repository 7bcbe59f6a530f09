#pragma once

#include "stages/measure/capture.hpp"

namespace paceline {

struct KernelProfile {
  Profile profile;
  std::vector<KernelTime> kernels; // slowest first
  Duration cost{};                 // of the processes that it took
};

// The ways to time a trial's kernels. Each call is a short run of its own.
class Profiler {
public:
  // `plain` runs the uninstrumented tools, and must outlive this.
  Profiler(Env& env, CaseRun& trial, ModuleRunner& plain, const Calibration& calibration);

  bool has_native() const;
  bool has_traced() const;
  // The better of the two. Nothing if there is neither.
  std::optional<CaptureFormat> route() const;

  // Fails only if the run does. Without a route, the profile says why there is none.
  Result<KernelProfile> profile();
  // Passes over the native profile, so as to be comparable with a runtime that has none.
  void prefer_traced() { m_prefers_traced = true; }

  Result<CapturedRun> run_native(bool flush_often = false);
  Result<CapturedRun> run_traced();
  void use_schedule(const Schedule& plain);
  const Schedule& schedule() const { return m_schedule; }

  // Keeps a capture for Tracy's own viewer in the output folder, and returns its name there.
  Result<std::string> save_full_trace();

private:
  Result<KernelProfile> profile_traced();
  KernelProfile summarise(const CapturedRun& run, bool has_marks) const;

  Env& m_env;
  CaseRun& m_trial;
  ModuleRunner& m_plain;
  std::optional<ModuleRunner> m_traced;
  Calibration m_calibration;
  Schedule m_schedule;
  bool m_prefers_traced = false;
};

} // namespace paceline
