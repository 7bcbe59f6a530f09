#include "record/record.hpp"

namespace paceline {

Estimate estimate_of(std::span<const double> samples_ns) {
  Estimate estimate{.median = from_ns(median(samples_ns))};
  if (const auto interval = median_interval(samples_ns)) {
    estimate.low = from_ns(interval->low);
    estimate.high = from_ns(interval->high);
  }
  std::ranges::transform(samples_ns, std::back_inserter(estimate.samples), from_ns);
  return estimate;
}

std::optional<double> value_of(const CaseResult& result, Metric metric) {
  const Compilation compile = result.compile.value_or(Compilation());
  const auto median_of = [](const std::optional<Estimate>& estimate) {
    return estimate ? std::optional(to_ns(estimate->median)) : std::nullopt;
  };
  switch (metric) {
  case Metric::latency:
    return median_of(result.latency);
  case Metric::kernel_time:
    return median_of(result.kernel_time);
  case Metric::compile_time:
    return compile.time ? std::optional(compile.time->count() * 1e9) : std::nullopt;
  case Metric::compile_memory:
    return compile.peak_rss_bytes;
  case Metric::module_size:
    return result.compile ? std::optional(compile.module_bytes) : std::nullopt;
  case Metric::dispatch_count:
    break;
  }
  return compile.dispatch_count;
}

} // namespace paceline
