#pragma once

// How far paired differences lie from 0. Betting needs a dozen pairs to single out one of many claims,
// however plain it is. Student's t needs three if it is plain enough, at the price of assuming a bell-shaped
// middle.

#include "stats/order.hpp"

namespace paceline {

inline constexpr std::size_t k_fewest_for_shift = 3;

// The trimmed mean, with Tukey and McLaughlin's error. Up to a fifth of the values at each end may be
// anything.
struct Shift {
  double centre = 0;
  double error = 0;

  // `reach` is in standard errors.
  Interval within(double reach) const { return {centre - (reach * error), centre + (reach * error)}; }
};

// A few values can agree by luck, so their spread counts as at least `least_spread`.
Shift shift_of(std::vector<double> differences, double least_spread);

// The standard errors beyond which the shift of `count` values lies with probability `alpha`.
double reach_for(double alpha, std::size_t count);

// The share of an error rate that a look after `count` values may use. Those of all looks add up to 1.
double share_of_look(std::size_t count);

} // namespace paceline
