#include "plan/metric.hpp"

#include "base/units.hpp"

#include <cmath>

namespace paceline {

std::string format_metric(Metric metric, double value) {
  switch (quantity_of(metric)) {
  case Quantity::time:
    return format_duration(Nanoseconds(value));
  case Quantity::bytes:
    return format_size(static_cast<std::uint64_t>(value));
  case Quantity::count:
    break;
  }
  return fmt::format("{:.0f}", value);
}

std::string format_factor(double ratio) {
  const double factor = std::max(ratio, 1 / ratio);
  return fmt::format("{:.{}f}x", factor, factor < 9.995 ? 2 : 0);
}

std::string_view direction_of(double ratio, Metric metric) {
  if (quantity_of(metric) == Quantity::time) {
    return ratio < 1 ? "faster" : "slower";
  }
  return ratio < 1 ? "smaller" : "larger";
}

std::string format_change(double ratio, Metric metric) {
  if (ratio == 1 || std::isnan(ratio)) {
    return "same";
  }
  if (ratio <= 0 || std::isinf(ratio)) {
    return ratio <= 0 ? "down to 0" : "up from 0";
  }
  const std::string factor = format_factor(ratio);
  return fmt::format("{} {}", factor == "1.00x" ? "slightly" : factor, direction_of(ratio, metric));
}

std::string format_change(double low, double high, Metric metric) {
  if (low < 1 && high > 1) {
    return fmt::format("{} {} to {} {}", format_factor(low), direction_of(low, metric), format_factor(high),
                       direction_of(high, metric));
  }
  const auto [least, most] = low < 1 ? std::pair(high, low) : std::pair(low, high);
  return fmt::format("{} to {} {}", format_factor(least), format_factor(most), direction_of(most, metric));
}

} // namespace paceline
