#pragma once

#include "base/random.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

namespace paceline {

enum class NoiseKind : std::uint8_t { normal, drifting, two_modes, outliers };

inline constexpr std::array k_noise_kinds{NoiseKind::normal, NoiseKind::drifting, NoiseKind::two_modes,
                                          NoiseKind::outliers};

// Standard normal.
inline double gaussian(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.unit()));
  return radius * std::cos(2 * std::numbers::pi * random.unit());
}

// Runs of unchanged code, with a spread of 1%: plain, AR(0.7), in two modes 2.6% apart, or with a tenth of
// them 5 to 25% slower.
inline std::vector<double> flat_series(NoiseKind kind, std::size_t length, Random& random) {
  std::vector<double> values(length);
  double level = 0;
  for (double& value : values) {
    const double noise = 0.01 * gaussian(random);
    level = kind == NoiseKind::drifting ? (0.7 * level) + (std::sqrt(1 - (0.7 * 0.7)) * noise) : noise;
    if (kind == NoiseKind::two_modes) {
      level = (random.coin() ? 0.026 : 0) + (noise / 4);
    } else if (kind == NoiseKind::outliers && random.unit() < 0.1) {
      level += 0.05 + (0.2 * random.unit());
    }
    value = std::exp(level);
  }
  return values;
}

} // namespace paceline
