#include "plan/metric.hpp"

#include "base/units.hpp"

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

} // namespace paceline
