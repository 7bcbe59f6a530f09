#include "stages/roofline/roofline.hpp"

#include "stages/roofline/count.hpp"
#include "stages/roofline/probe.hpp"

namespace paceline {
namespace {

// A kernel may beat its floor by this factor, since both are noisy measurements.
constexpr double k_leeway = 1.1;

std::optional<std::uint64_t> whole(const std::optional<double>& count) {
  constexpr double k_largest = 9e18;
  return count && *count < k_largest ? std::optional(static_cast<std::uint64_t>(*count)) : std::nullopt;
}

void warn(CaseResult& result, std::string_view what, const Error& error, const Deadline& deadline) {
  const bool is_late = deadline && waking_time() >= *deadline;
  if (error.kind != ErrorKind::interrupted) {
    result.warnings.push_back(
      fmt::format("{} are unknown: {}", what, is_late ? "--search-budget ran out" : error.message));
  }
}

std::vector<CountedKernel> count_into(CaseResult& result, const CaseRun& run, const Deadline& deadline) {
  if (result.kernels.empty()) {
    return {};
  }
  run.env().progress.working_on("counting the work of " + result.id);
  Result<std::vector<CountedKernel>> counted = count_kernels(run, result.kernels, deadline);
  if (!counted) {
    warn(result, "the work and the layers of its kernels", counted.error(), deadline);
    return {};
  }
  for (std::size_t i = 0; i < counted->size(); ++i) {
    const auto& [work, launches, layers] = (*counted)[i];
    result.kernels[i].flops = whole(work.flops);
    result.kernels[i].bytes = whole(work.bytes);
    result.kernels[i].layers = layers;
  }
  return std::move(*counted);
}

// The kernels that are faster than the peaks allow.
struct Outliers {
  Strings names;
  bool blame_probe = false; // one has the probe's own arithmetic, so the probe was too slow
};

Outliers set_floors(std::vector<KernelTime>& kernels, const std::vector<CountedKernel>& counted,
                    const Peaks& peaks) {
  Outliers outliers;
  for (std::size_t i = 0; i < counted.size(); ++i) {
    const auto& [work, launches, layers] = counted[i];
    KernelTime& kernel = kernels[i];
    if (!work.f32_flops || !work.bytes || launches <= 0) {
      continue;
    }
    const Nanoseconds floor = floor_of(peaks, *work.f32_flops, *work.bytes, *work.bytes / launches);
    kernel.floor = std::chrono::round<Duration>(std::min<Nanoseconds>(floor, kernel.time));
    if (floor > k_leeway * kernel.time) {
      outliers.names.push_back(kernel.name);
      outliers.blame_probe = outliers.blame_probe || work.f32_flops == work.flops;
    }
  }
  return outliers;
}

} // namespace

void add_work(CaseResult& result, const CaseRun& run, const Deadline& deadline) {
  count_into(result, run, deadline);
}

void add_work_and_floors(CaseResult& result, const CaseRun& run, const Deadline& deadline) {
  const std::vector<CountedKernel> counted = count_into(result, run, deadline);
  // The times of a partial profile are too low.
  if (counted.empty() || result.profile.value_or(Profile()).status != ProfileStatus::complete) {
    return;
  }
  result.peaks = remembered_peaks(run);
  Outliers outliers = result.peaks ? set_floors(result.kernels, counted, *result.peaks) : Outliers();
  // If kernels beat the peaks, the machine may have been slow when it was probed, so it is probed once more.
  const int most_probes = result.peaks ? 1 : 2;
  for (int probes = 0; probes < most_probes && (!result.peaks || outliers.blame_probe); ++probes) {
    const Result<Peaks> peaks = probe_device(run, deadline);
    if (!peaks) {
      warn(result, "the limits of its device", peaks.error(), deadline);
      return;
    }
    result.peaks = *peaks;
    outliers = set_floors(result.kernels, counted, *peaks);
  }
  if (!outliers.names.empty()) {
    result.warnings.push_back(
      fmt::format("{} beat the device's measured peak, as matrix instructions can; the first is {}",
                  count_of(outliers.names.size(), "kernel"), outliers.names.front()));
  }
}

} // namespace paceline
