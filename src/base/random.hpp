#pragma once

#include <cstdint>

namespace paceline {

// SplitMix64. Generated inputs are promised never to change, so neither may this.
class Random {
public:
  explicit constexpr Random(std::uint64_t seed) : m_state(seed) {}

  constexpr std::uint64_t next() {
    std::uint64_t z = m_state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  // Uniform in [0, 1).
  constexpr double unit() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

  constexpr bool coin() { return (next() >> 63U) != 0; }

private:
  std::uint64_t m_state;
};

} // namespace paceline
