// How many flat series ever show a step, if they are looked at after each new point.

#include "../tests/unit/flat_series.hpp"
#include "stats/steps.hpp"

#include <fmt/core.h>

int main() { // NOLINT(*-exception-escape)
  using namespace paceline;
  constexpr std::size_t k_length = 200;
  Random random(9);
  for (const NoiseKind kind : k_noise_kinds) {
    int alerted = 0;
    for (int round = 0; round < 100; ++round) {
      const std::vector<double> values = flat_series(kind, k_length, random);
      std::size_t length = 1;
      while (length <= k_length && find_steps(std::span(values).first(length)).empty()) {
        ++length;
      }
      alerted += length <= k_length ? 1 : 0;
    }
    fmt::print("{}: {} of 100\n",
               std::array{"normal", "drifting", "two modes", "outliers"}[static_cast<std::size_t>(kind)],
               alerted);
  }
}
