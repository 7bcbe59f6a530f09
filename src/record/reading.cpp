#include "record/reading.hpp"

#include "plan/case.hpp"

namespace paceline {
namespace {

std::optional<Reading> reading_from(const std::optional<Estimate>& estimate) {
  if (!estimate) {
    return std::nullopt;
  }
  Reading reading{.value = to_ns(estimate->median)};
  if (estimate->low && estimate->high) {
    reading.interval = Interval{to_ns(*estimate->low), to_ns(*estimate->high)};
  }
  std::ranges::transform(estimate->samples, std::back_inserter(reading.samples), to_ns);
  return reading;
}

std::optional<Reading> reading_from(std::optional<double> value) {
  return value ? std::optional(Reading{*value}) : std::nullopt;
}

// paceline 0.1.0 stored local-task's own count, which misses most of the memory, so that value is ignored.
std::optional<std::uint64_t> peak_memory(const CaseResult& result) {
  const Measurement measurement = result.measurement.value_or(Measurement());
  const bool is_miscounted =
    measurement.memory_driver.empty() && has_workers({.driver = result.setup.driver});
  return is_miscounted ? std::nullopt : measurement.peak_device_bytes;
}

std::optional<Reading> stored_reading(const CaseResult& result, Metric metric) {
  static const Compilation k_none;
  const Compilation& compile = result.compile ? *result.compile : k_none;
  switch (metric) {
  case Metric::latency:
    return reading_from(result.latency);
  case Metric::kernel_time:
    return reading_from(result.kernel_time);
  case Metric::compile_time:
    return compile.time ? reading_from(compile.time->count() * 1e9) : std::nullopt;
  case Metric::compile_memory:
    return reading_from(compile.peak_rss_bytes);
  case Metric::module_size:
    return result.compile ? reading_from(compile.module_bytes) : std::nullopt;
  case Metric::dispatch_count:
    return reading_from(compile.dispatch_count);
  case Metric::memory:
    return reading_from(peak_memory(result));
  case Metric::copy_count:
    return reading_from(compile.copy_count);
  }
  return std::nullopt;
}

} // namespace

std::optional<Reading> reading_of(const CaseResult& result, Metric metric) {
  std::optional<Reading> reading = stored_reading(result, metric);
  if (reading && phase_of(metric) == Phase::compile && !is_exact(metric)) {
    reading->is_stale = result.compile && result.compile->cached;
  }
  return reading;
}

std::optional<double> value_of(const CaseResult& result, Metric metric) {
  const std::optional<Reading> reading = reading_of(result, metric);
  return reading ? std::optional(reading->value) : std::nullopt;
}

Estimate estimate_of(std::span<const double> samples_ns) {
  Estimate estimate{.median = rounded_ns(median(samples_ns))};
  if (const auto interval = median_interval(samples_ns)) {
    estimate.low = rounded_ns(interval->low);
    estimate.high = rounded_ns(interval->high);
  }
  std::ranges::transform(samples_ns, std::back_inserter(estimate.samples), rounded_ns);
  return estimate;
}

} // namespace paceline
