#include "trace/overhead.hpp"

#include <utility>

namespace paceline {

std::string title_of(Overhead what) {
  constexpr std::array k_titles{"(copies)", "(fills)", "(copies or fills)", "(allocation)",
                                "(other overhead)"};
  return k_titles[static_cast<std::size_t>(what)];
}

Duration OverheadTimes::total() const {
  Duration sum{};
  for (const Duration time : m_times) {
    accumulate(sum, time);
  }
  return sum;
}

OverheadTimes sorted_like(OverheadTimes times, const OverheadTimes& second_capture) {
  using enum Overhead;
  constexpr int k_widest_disagreement = 3;
  const Duration known = second_capture[copy] + second_capture[fill];
  const Duration unsorted = std::exchange(times[copy_or_fill], 0ns);
  const Duration transfers = std::min(unsorted, k_widest_disagreement * known);
  const Duration copies =
    from_ns(to_ns(transfers) * to_ns(second_capture[copy]) / to_ns(std::max(known, 1ns)));
  times[copy] += copies;
  times[fill] += transfers - copies;
  times[other] += unsorted - transfers;
  return times;
}

} // namespace paceline
