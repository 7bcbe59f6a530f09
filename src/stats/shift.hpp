#pragma once

// A trimmed t-test on paired differences. With many simultaneous tests, the betting test needs a dozen pairs
// even for a large effect. The t-test can decide with three, but assumes that the central values are roughly
// normal.

#include "stats/order.hpp"

namespace paceline {

inline constexpr std::size_t k_fewest_for_shift = 3;

// The 20% trimmed mean and its Tukey-McLaughlin standard error, which tolerate a fifth of outliers at each
// end.
struct Shift {
  double centre = 0;
  double error = 0;

  // `reach` is in standard errors.
  Interval within(double reach) const { return {centre - (reach * error), centre + (reach * error)}; }
};

// A few values can agree by chance, so their standard deviation is taken to be at least `least_spread`.
Shift shift_of(std::vector<double> differences, double least_spread);

// The two-sided critical value of Student's t at level `alpha`, for the trimmed mean of `count` values.
double reach_for(double alpha, std::size_t count);

// Alpha spending: the fraction of the error rate that the interim test after `count` values may use. The
// fractions sum to 1 over all counts.
double share_of_look(std::size_t count);

} // namespace paceline
