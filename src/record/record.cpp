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

} // namespace paceline
