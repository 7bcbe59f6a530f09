#pragma once

#include <span>
#include <vector>

namespace paceline {

struct Interval {
  double low = 0;
  double high = 0;
};

// Interpolates between neighbours, and gives 0 for no values.
double quantile(std::vector<double> values, double fraction);
double median(std::span<const double> values);

// The median absolute deviation, scaled to estimate the standard deviation of normal data.
double robust_spread(std::span<const double> values);

} // namespace paceline
