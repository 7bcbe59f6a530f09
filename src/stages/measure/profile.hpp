#pragma once

#include "stages/measure/capture.hpp"

namespace paceline {

// The ways to time a case's kernels. Each call is a short run of its own.
class Profiler {
public:
  // `plain` runs the uninstrumented tools, and must outlive this.
  Profiler(ModuleRunner& plain, const Calibration& calibration);

  bool has_native() const;
  bool has_traced() const;
  // The better of the two. Nothing if there is neither.
  std::optional<CaptureFormat> route() const;

  // Fails only if the run does. Without a route, the profile says why there is none.
  Result<KernelProfile> profile(const ExclusiveLease& lease);
  // Passes over the native profile, so as to be comparable with a runtime that has none.
  void prefer_traced() { m_prefers_traced = true; }

  Result<CapturedRun> run_native(const ExclusiveLease& lease);
  Result<CapturedRun> run_traced(const ExclusiveLease& lease);
  void use_schedule(const Schedule& plain);
  const Schedule& schedule() const { return m_schedule; }

  // Keeps a capture for Tracy's own viewer as `name` in the output folder. `module` may replace the case's
  // own.
  Result<> save_full_trace(const fs::path& module, const std::string& name, const ExclusiveLease& lease);

private:
  enum class Marks : std::uint8_t { kept, lost }; // between the calls

  KernelProfile summarise(const CapturedRun& run, Marks marks) const;

  ModuleRunner& m_plain;
  std::optional<ModuleRunner> m_traced;
  Calibration m_calibration;
  Schedule m_schedule;
  bool m_prefers_traced = false;
};

} // namespace paceline
