#pragma once

#include "stages/measure/capture.hpp"

namespace paceline {

// The ways to time a case's kernels. Each call is a short run of its own.
class Profiler {
public:
  // `plain` runs the uninstrumented tools. Both must outlive this.
  Profiler(ModuleRunner& plain, const Calibration& calibration)
    : m_plain(plain), m_calibration(calibration) {}

  bool has_native() const;
  bool has_traced() const;
  // The better of the native and the traced route. Nothing if there is neither.
  std::optional<CaptureFormat> route() const;

  // Fails only if the run does. Without a route, the profile says why there is none.
  Result<KernelProfile> profile(const ExclusiveLease& lease);
  // Skips the native profile, so that the times are comparable with those of a runtime that has none.
  void prefer_traced() { m_prefers_traced = true; }

  Result<CapturedRun> run_native(const ExclusiveLease& lease);
  Result<CapturedRun> run_traced(const ExclusiveLease& lease);
  Schedule schedule() const;

  // Keeps a capture for Tracy's own viewer as `name` in the output folder. `module` may replace the case's
  // own.
  Result<> save_full_trace(const fs::path& module, const std::string& name, const ExclusiveLease& lease);

private:
  enum class Marks : std::uint8_t { kept, lost }; // between the calls

  KernelProfile summarise(const CapturedRun& run, Marks marks) const;
  Result<KernelProfile> profile_by(CaptureFormat route, const ExclusiveLease& lease);
  Result<> tell_copies_from_fills(KernelProfile& profiled, const ExclusiveLease& lease);

  ModuleRunner& m_plain;
  std::optional<ModuleRunner> m_traced;
  const Calibration& m_calibration;
  bool m_prefers_traced = false;
  std::optional<Profile> m_second_opinion; // from the other route
};

} // namespace paceline
