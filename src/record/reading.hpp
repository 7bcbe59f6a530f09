#pragma once

#include "record/record.hpp"

namespace paceline {

// What a result holds of one metric, in nanoseconds, bytes or a count.
struct Reading {
  double value = 0;
  std::optional<Interval> interval; // at 95%
  std::vector<double> samples;
  bool is_stale = false; // it was taken by the earlier compile that filled the cache
};

// Nothing if the case does not have it.
std::optional<Reading> reading_of(const CaseResult& result, Metric metric);
std::optional<double> value_of(const CaseResult& result, Metric metric);

Estimate estimate_of(std::span<const double> samples_ns);

} // namespace paceline
