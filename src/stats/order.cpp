#include "stats/order.hpp"

#include <algorithm>
#include <cmath>

namespace paceline {

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) {
    return 0;
  }
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  const double above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

double median(std::span<const double> values) {
  return quantile({values.begin(), values.end()}, 0.5);
}

double robust_spread(std::span<const double> values) {
  constexpr double k_normal_scale = 1.4826;
  const double centre = median(values);
  std::vector<double> deviations(values.size());
  std::ranges::transform(values, deviations.begin(), [&](double value) { return std::abs(value - centre); });
  return k_normal_scale * median(deviations);
}

} // namespace paceline
