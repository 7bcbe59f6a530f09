#pragma once

#include "base/enum.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace paceline {

enum class Metric : std::uint8_t {
  latency,
  kernel_time,
  compile_time,
  compile_memory,
  module_size,
  dispatch_count,
  memory,
  copy_count,
};

// A metric's values are nanoseconds, bytes or a count.
enum class Quantity : std::uint8_t { time, bytes, count };

constexpr auto enum_names(Quantity /*tag*/) {
  return std::array{"ns", "bytes", "count"};
}

// Whether a metric is a property of compiling, on this host, or of running, on the device.
enum class Phase : std::uint8_t { compile, run };

// An exact metric is the same every time. The others need samples from fresh processes.
enum class Precision : std::uint8_t { exact, sampled };

struct MetricInfo {
  std::string_view name; // in options, suites and records, and of its column in the history
  Quantity quantity = Quantity::count;
  Phase phase = Phase::run;
  Precision precision = Precision::sampled;
  std::string_view bencher_name; // Bencher's own where it has such a measure
  double bencher_unit = 1;       // Bencher's unit, as a multiple of ours
};

constexpr MetricInfo info_of(Metric metric) {
  using enum Quantity;
  using enum Phase;
  using enum Precision;
  switch (metric) {
  case Metric::latency:
    return {"latency", time, run, sampled, "latency"};
  case Metric::kernel_time:
    return {"kernel_time", time, run, sampled, "kernel-time"};
  case Metric::compile_time:
    return {"compile_time", time, compile, sampled, "build-time", 1e9};
  case Metric::compile_memory:
    return {"compile_memory", bytes, compile, sampled, "compile-memory"};
  case Metric::module_size:
    return {"module_size", bytes, compile, exact, "file-size"};
  case Metric::dispatch_count:
    return {"dispatch_count", count, compile, exact, "dispatch-count"};
  case Metric::memory:
    return {"memory", bytes, run, exact, "memory"};
  case Metric::copy_count:
    return {"copy_count", count, compile, exact, "copy-count"};
  }
  return {};
}

inline constexpr std::size_t k_metric_count = [] {
  std::size_t count = 0;
  while (!info_of(static_cast<Metric>(count)).name.empty()) {
    ++count;
  }
  return count;
}();

inline constexpr auto k_metrics = [] {
  std::array<Metric, k_metric_count> metrics{};
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    metrics[i] = static_cast<Metric>(i);
  }
  return metrics;
}();

static_assert(std::ranges::none_of(k_metrics,
                                   [](Metric metric) { return info_of(metric).bencher_name.empty(); }),
              "each metric needs a name for Bencher");

constexpr auto enum_names(Metric /*tag*/) {
  std::array<std::string_view, k_metric_count> names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = info_of(k_metrics[i]).name;
  }
  return names;
}

constexpr Quantity quantity_of(Metric metric) {
  return info_of(metric).quantity;
}

constexpr Phase phase_of(Metric metric) {
  return info_of(metric).phase;
}

constexpr bool is_exact(Metric metric) {
  return info_of(metric).precision == Precision::exact;
}

// Whether a record stores samples of the metric. Compile metrics have only a single value.
constexpr bool has_interval(Metric metric) {
  return phase_of(metric) == Phase::run && !is_exact(metric);
}

// A time or a size of 0 is a result that is missing.
constexpr bool is_possible(Metric metric, double value) {
  return value > 0 || (value == 0 && quantity_of(metric) == Quantity::count);
}

std::string format_metric(Metric metric, double value);

// Every change is written as a factor of at least 1 with its direction: "1.03x slower", "10x faster",
// "2.50x larger". `ratio` is the new value over the old one.
std::string format_change(double ratio, Metric metric = Metric::latency);
// The same for an interval of ratios: "41x to 61x slower", or "1.03x faster to 1.05x slower".
std::string format_change(double low, double high, Metric metric = Metric::latency);
// The factor alone, as in "1.03x".
std::string format_factor(double ratio);
// "slower", "faster", "larger" or "smaller".
std::string_view direction_of(double ratio, Metric metric);

} // namespace paceline
